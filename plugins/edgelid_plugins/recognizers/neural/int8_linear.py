"""A bounded layer in integers, as ONNX Runtime will run it."""

from typing import Any

import torch
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.bounded import INPUT_STEPS, BoundedLinear
from edgelid_plugins.recognizers.neural.rounding import round_weights
from edgelid_plugins.recognizers.neural.usage import Usage


class Int8Linear(nn.Module):
    @torch.no_grad()
    def __init__(self, layer: BoundedLinear, usage: Usage) -> None:
        super().__init__()
        self.in_features = layer.in_features
        levels, steps = round_weights(layer.weight, usage)
        bias = layer.bias + usage.input_mean @ (layer.weight.T - levels * steps)
        input_step = torch.tensor(layer.input_step)
        zero_level = (-layer.bounds[0] / input_step).round().to(torch.uint8)
        self._constants = input_step, zero_level, levels, steps, bias

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x, *self._constants)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, x: Tensor, *constants: Tensor) -> Tensor:
        input_step, zero_level, levels, steps, bias = constants
        rounded = ((x / input_step).round() + zero_level).clamp(0, INPUT_STEPS) - zero_level
        return rounded @ levels.float() * input_step * steps + bias

    @staticmethod
    def symbolic(graph: Any, x: Any, *constants: Any) -> Any:
        input_step, zero_level, levels, steps, bias = constants
        rounded = graph.op("QuantizeLinear", x, input_step, zero_level)
        zero_weight = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        operands = rounded, levels, input_step, steps, zero_level, zero_weight, bias
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *operands)
        return product.setType(x.type().with_sizes([1, None, levels.type().sizes()[1]]))
