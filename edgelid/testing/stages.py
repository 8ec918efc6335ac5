"""The contract of front-ends, recognizers, scorers and classifiers."""

import inspect
import io
import itertools
import pickle
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from edgelid import api
from edgelid.engine.scoring import MIN_WINDOW_S
from edgelid.host import PluginHost
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.stage_graph import Model
from edgelid.plugin.registration import KINDS, Registration
from edgelid.plugin.settings import parse_settings
from edgelid.plugin.stages import Stage
from edgelid.testing import toy_speech, toy_streams
from edgelid.testing.outputs import check_output
from edgelid.testing.streams import check_streams
from edgelid.training.driver import Training
from edgelid.training.recipe import Recipe

_PACKAGE = "testing"
_STAND_INS: dict[str, type[Stage]] = {
    "features": toy_streams.StreamingFrontend,
    "emissions": toy_streams.StreamingAcousticModel,
    "hypotheses": toy_speech.ToyDecoder,
    "scores": toy_speech.ToyScorer,
    "probabilities": toy_speech.ToyClassifier,
}


def check_stage(
    factory: type[Stage],
    takes: str | Sequence[str],
    settings: Mapping[str, Any] = {},
    after: Sequence[api.StageSpec] = (),
) -> None:
    """Train the stage on toy speech, put it in a bundle, load it and check what it returns.

    `takes` names its input or inputs: "audio", a stand-in for "features", "emissions",
    "hypotheses", "scores" or "probabilities", or one of the installed stages listed in `after`.
    """
    assert not inspect.isabstract(factory), "the stage must implement run"
    factories: dict[str, type] = {
        **_STAND_INS,
        "checked": factory,
        "segmenter": toy_speech.ToySegmenter,
    }
    host = PluginHost()
    host.registrations += [
        Registration(_kind(each), name, each, _PACKAGE, "") for name, each in factories.items()
    ]
    inputs = (takes,) if isinstance(takes, str) else tuple(takes)
    checked = replace(_stage("checked", factory, *inputs), settings=dict(settings))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        recipe = _recipe(toy_speech.write_corpus(folder), [*after, checked])
        training = Training(recipe, folder, folder / "cache", host)
        write_bundle(folder / "bundle", training.model.spec_to_store(), training.fit())
        for file in folder.glob("bundle/*/*"):
            assert file.suffix in {".npz", ".onnx"}, f"{file.name} must be .npz arrays or .onnx"
        check_loaded_stage(Model.load(folder / "bundle", host), "checked", like=training.model)


def check_loaded_stage(model: Model, name: str, like: Model) -> None:
    """Check one stage of a loaded model, which must answer exactly as it does in `like`."""
    [spec] = [stage for stage in model.spec.stages if stage.name == name]
    sounds = [api.Audio(s, toy_speech.RATE_HZ).resampled(model.spec.rate_hz) for s in _sounds()]
    outputs = [model.outputs(audio)[name] for audio in sounds]
    for audio, output in zip(sounds, outputs, strict=True):
        check_output(output, spec, model.output_types[name], audio, model.stages[name].languages)
    for other_model, promise in [
        (model, "run must keep nothing from one transmission to the next"),
        (like, "load must restore all that fit learned"),
    ]:
        again = [other_model.outputs(audio)[name] for audio in reversed(sounds)]
        assert list(map(_content, outputs)) == list(map(_content, reversed(again))), promise
    if isinstance(model.stages[name], api.Streaming):
        check_streams(model, name, sounds)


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


def _kind(factory: type) -> Any:
    return next(kind for kind, base in KINDS.items() if issubclass(factory, base))


def _stage(name: str, factory: type, *inputs: str) -> api.StageSpec:
    return api.StageSpec(name, _kind(factory), f"{_PACKAGE}/{name}", inputs)


def _recipe(manifest: Path, own_stages: Sequence[api.StageSpec]) -> Recipe:
    chain = itertools.pairwise(["audio", *_STAND_INS])
    stand_ins = [_stage(name, _STAND_INS[name], earlier) for earlier, name in chain]
    stages = [*stand_ins, *own_stages, replace(stand_ins[-1], name="last")]
    recipe = {
        "languages": list(toy_speech.WORDS),
        "rate_hz": toy_speech.RATE_HZ,
        "data": [{"clips": str(manifest)}],
        "channel": {"share": 0},
        "segmenter": {"plugin": f"{_PACKAGE}/segmenter"},
        "stages": msgspec.to_builtins(stages),
    }
    return parse_settings(recipe, Recipe, "check_stage")
