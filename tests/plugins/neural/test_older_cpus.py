"""The shipped weights must not saturate the 16-bit sums of an x86 without VNNI."""

import os
import platform
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

from edgelid import api
from tests import needs

PRODUCT = """<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1]>
product () => (float[rows, outputs] y) {
    one = Constant<value_float = 1.0>()
    y = com.microsoft.MatMulIntegerToFloat(inputs, weights, one, one)
}"""
RUN_EACH = """
import sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
for path in sys.argv[1:]:
    numpy.save(path, onnxruntime.InferenceSession(path, options).run(None, {})[0])
"""


def shipped_weights():
    graph = onnx.load(api.open_bundle("es-en").stage_folders["encoder"] / "encoder.onnx").graph
    constants = [each.t for node in graph.node for each in node.attribute if each.name == "value"]
    arrays = map(numpy_helper.to_array, [*graph.initializer, *constants])
    return [array for array in arrays if array.dtype == np.int8 and array.ndim == 2]


@needs.program("qemu-x86_64", "qemu-user")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 Python")
def test_the_loudest_inputs_give_exact_sums_on_a_haswell(tmp_path):
    too_large = np.full((64, 16), 65, np.int8)
    matrices, expected = [too_large, *shipped_weights()], {}
    for number, weights in enumerate(matrices):
        inputs = 255 * np.random.default_rng(0).binomial(1, 0.9, (4, len(weights)))
        model = parser.parse_model(PRODUCT)
        model.graph.initializer.append(numpy_helper.from_array(inputs.astype(np.uint8), "inputs"))
        model.graph.initializer.append(numpy_helper.from_array(weights, "weights"))
        onnx.save(model, path := tmp_path / f"{number}.onnx")
        expected[path] = inputs @ weights
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", RUN_EACH, *expected]
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_CORETYPE": "Haswell"}
    subprocess.run(command, env=environment, check=True, capture_output=True)
    are_exact = [np.array_equal(np.load(f"{path}.npy"), sums) for path, sums in expected.items()]
    assert len(matrices) > 16
    assert are_exact == [False] + [True] * (len(matrices) - 1)
