"""Writes the states' mixtures as an ONNX graph from features to log-likelihoods."""

from pathlib import Path

import numpy as np

from edgelid import api

_OPSET, _IR_VERSION = 13, 7


def export_onnx(forms: np.ndarray, path: Path) -> None:
    """`forms` is shaped (Gaussians, states, moments)."""
    from onnx import TensorProto, helper, numpy_helper

    if not np.isfinite(forms).all():
        raise api.EdgelidError(f"Fitting left NaN in {path.name}. Give it more data.")
    _, states, moments = forms.shape
    constants = {
        "offsets": forms[:, None, :, 0],
        "slopes": forms[..., 1:].transpose(0, 2, 1),
        "gaussian_axis": np.array([0], np.int64),
        "negligible": np.array(-30, np.float32),
    }
    # ReduceLogSumExp would say this in one node, but is not vectorised.
    nodes = [
        helper.make_node("Mul", ["features", "features"], ["squares"]),
        helper.make_node("Concat", ["features", "squares"], ["moments"], axis=1),
        helper.make_node("MatMul", ["moments", "slopes"], ["products"]),
        helper.make_node("Add", ["products", "offsets"], ["gaussians"]),
        helper.make_node("ReduceMax", ["gaussians"], ["best"], axes=[0], keepdims=0),
        helper.make_node("Sub", ["gaussians", "best"], ["relative"]),
        helper.make_node("Clip", ["relative", "negligible"], ["bounded"]),
        helper.make_node("Exp", ["bounded"], ["densities"]),
        helper.make_node("ReduceSum", ["densities", "gaussian_axis"], ["total"], keepdims=0),
        helper.make_node("Log", ["total"], ["log_total"]),
        helper.make_node("Add", ["log_total", "best"], ["log_scores"]),
    ]
    graph = helper.make_graph(
        nodes,
        "gmm",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["frames", moments // 2])],
        [helper.make_tensor_value_info("log_scores", TensorProto.FLOAT, ["frames", states])],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    path.write_bytes(model.SerializeToString())
