import numpy as np

from edgelid import api
from tests import needs


@needs.module("torch", "the train extra")
def test_the_int8_graph_is_nearer_the_float_one_than_plain_rounding_is(tmp_path, engine, speech):
    import torch

    from edgelid_plugins.recognizers.neural import export, network

    torch.manual_seed(0)
    heard = [engine.model.outputs(audio.resampled(8000))["mel"].frames for audio in speech.values()]
    sample = [torch.from_numpy(frames[: len(frames) // 4 * 4]) for frames in heard]
    original = network.Network(60, 64, 128, depth=1, phones=10, classes=3)
    export.export_float(original, tmp_path / "float.onnx")
    # Longer than the table of positions.
    features = torch.cat(3 * sample)[None]
    expected = original(features).phone_log_posteriors.detach().numpy()

    def error(name):
        found, _ = api.load_onnx(tmp_path / name).run(None, {"features": features.numpy()})
        return np.std(found - expected)

    plain = network.Network(60, 64, 128, depth=1, phones=10, classes=3)
    plain.load_state_dict(original.state_dict())
    with torch.no_grad():
        for name, weight in plain.named_parameters():
            if weight.ndim == 2 and "head" not in name:
                step = weight.abs().amax(1, keepdim=True) / 64
                weight.copy_((weight / step).round() * step)
    export.export_int8(plain, sample, tmp_path / "plain.onnx")
    export.export_int8(original, sample, tmp_path / "int8.onnx")
    assert error("float.onnx") < 1e-4
    assert error("int8.onnx") < 0.9 * error("plain.onnx")
