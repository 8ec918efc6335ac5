"""The contract of front-ends, recognizers, scorers and classifiers."""

import inspect
import io
import pickle
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from edgelid import api
from edgelid.bundle import write_bundle
from edgelid.host import KINDS, PluginHost, Registration
from edgelid.model import Model
from edgelid.settings import parse_settings
from edgelid.stages import Stage
from edgelid.tally import MIN_WINDOW_S
from edgelid.testing import toy_speech
from edgelid.testing.outputs import check_output
from edgelid.training.driver import Training
from edgelid.training.recipe import Recipe

_STAND_INS: dict[str, type[Stage]] = {
    "features": toy_speech.ToyFrontend,
    "emissions": toy_speech.ToyAcousticModel,
    "hypotheses": toy_speech.ToyDecoder,
    "scores": toy_speech.ToyScorer,
    "probabilities": toy_speech.ToyClassifier,
}


def check_stage(factory: type[Stage], takes: str, settings: Mapping[str, Any] = {}) -> None:
    """Train the stage on toy speech, put it in a bundle, load it and check what it returns.

    `takes` is its input: "audio", "features", "emissions", "hypotheses" or "scores".
    """
    assert not inspect.isabstract(factory), "the stage must implement run"
    factories: dict[str, type] = {
        **_STAND_INS,
        "checked": factory,
        "segmenter": toy_speech.ToySegmenter,
    }
    host = PluginHost(allowed_packages=())
    host.registrations = [Registration(_kind(f), name, f, "", "") for name, f in factories.items()]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        recipe = _recipe(toy_speech.write_corpus(folder), _kind(factory), takes, settings)
        training = Training(recipe, folder, folder / "cache", host)
        write_bundle(folder / "bundle", recipe.model_spec(), training.fit())
        for file in folder.glob("bundle/*/*"):
            assert file.suffix in {".npz", ".onnx"}, f"{file.name} must be .npz arrays or .onnx"
        check_loaded_stage(Model.load(folder / "bundle", host), "checked", like=training.model)


def check_loaded_stage(model: Model, name: str, like: Model) -> None:
    """Check one stage of a loaded model, which must answer exactly as it does in `like`."""
    [kind] = [stage.kind for stage in model.spec.stages if stage.name == name]
    sounds = [api.Audio(s, toy_speech.RATE_HZ).resampled(model.spec.rate_hz) for s in _sounds()]
    outputs = [model.outputs(audio)[name] for audio in sounds]
    for audio, output in zip(sounds, outputs, strict=True):
        check_output(output, kind, audio, model.spec.languages)
    for other_model, promise in [
        (model, "run must keep nothing from one transmission to the next"),
        (like, "load must restore all that fit learned"),
    ]:
        again = [other_model.outputs(audio)[name] for audio in reversed(sounds)]
        assert list(map(_content, outputs)) == list(map(_content, reversed(again))), promise


def _content(output: object) -> bytes:
    # Dataclasses that hold arrays cannot be compared with ==.
    pickler = pickle.Pickler(content := io.BytesIO())
    pickler.fast = True  # by value, whichever objects happen to be shared
    pickler.dump(output)
    return content.getvalue()


def _sounds() -> list[api.Samples]:
    rng = np.random.default_rng(1)
    spoken = [toy_speech.say(words, rng) for words in toy_speech.WORDS.values()]
    shortest = spoken[0][2000:][: int(MIN_WINDOW_S * toy_speech.RATE_HZ)]
    return [*spoken, shortest, np.zeros(toy_speech.RATE_HZ, np.float32)]


def _kind(factory: type) -> str:
    return next(kind for kind, base in KINDS.items() if issubclass(factory, base))


def _recipe(manifest: Path, kind: str, takes: str, settings: Mapping[str, Any]) -> Recipe:
    stages: list[dict[str, Any]] = [
        {"name": name, "kind": _kind(factory), "plugin": name, "inputs": [earlier]}
        for (name, factory), earlier in zip(
            _STAND_INS.items(), ["audio", *_STAND_INS], strict=False
        )
    ]
    checked = {"name": "checked", "kind": kind, "plugin": "checked", "inputs": [takes]}
    stages.insert(-1, checked | {"settings": dict(settings)})
    recipe = {
        "languages": list(toy_speech.WORDS),
        "rate_hz": toy_speech.RATE_HZ,
        "data": [{"clips": str(manifest)}],
        "channel": {"share": 0},
        "segmenter": {"plugin": "segmenter"},
        "stages": stages,
    }
    return parse_settings(recipe, Recipe, "check_stage")
