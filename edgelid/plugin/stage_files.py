"""The two kinds of file that a stage keeps in a bundle. Neither can run code."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgelid.errors import EdgelidError


def save_arrays(path: Path, **arrays: ArrayLike) -> None:
    """Write arrays of numbers or strings to an `.npz` file. NaN is refused."""
    checked: dict[str, Any] = {name: np.asarray(array) for name, array in arrays.items()}
    for name, array in checked.items():
        if array.dtype.kind == "f" and np.isnan(array).any():
            raise EdgelidError(f"Fitting left NaN in {name!r} of {path.name}. Give it more data.")
    np.savez_compressed(path, allow_pickle=False, **checked)


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def load_onnx(path: Path) -> Any:
    """An ONNX Runtime session on the calling thread, for a graph that is whole in one file."""
    import onnxruntime  # slow to import, and not every model or command needs it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # pool threads spin when idle
    options.enable_mem_pattern = False  # a pattern is kept for every input length ever seen
    options.log_severity_level = 4
    # External tensors would be looked up here. A file has no children, so none can be read.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(path)
    )
    slower_when_fused = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(
        path, options, ["CPUExecutionProvider"], disabled_optimizers=slower_when_fused
    )
