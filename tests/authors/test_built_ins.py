"""The built-in stages and the segmenter keep the contracts that outsiders are held to."""

import pytest

from edgelid import testing
from edgelid.bundle import shipped_models
from edgelid.host import PluginHost
from edgelid.model import Model
from edgelid.testing.stages import check_loaded_stage
from tests import needs

HOST = PluginHost(allowed_packages=())
TRAINED_ON_TOY_SPEECH = [
    ("frontend", "log-mel", "audio", {}),
    ("frontend", "mf-plp", "audio", {}),
    ("recognizer", "gmm-hmm", "features", {"gaussians": 2, "languages": ["es"]}),
    ("recognizer", "phone-loop", "emissions", {}),
    ("recognizer", "word-loop", "emissions", {}),
    ("recognizer", "local-words", "emissions", {"words": ["es:somos"]}),
    ("scorer", "acoustic", "hypotheses", {}),
    ("scorer", "pprlm", "hypotheses", {}),
    ("scorer", "site-tokens", "hypotheses", {}),
    ("scorer", "gaussian-stream", "scores", {}),
    ("scorer", "speech-detector", "features", {"gaussians": 2}),
    ("classifier", "average", "scores", {}),
    ("classifier", "gaussian", "scores", {}),
]


@needs.espeak
@pytest.mark.parametrize(("kind", "name", "takes", "settings"), TRAINED_ON_TOY_SPEECH)
def test_stage(kind, name, takes, settings):
    testing.check_stage(HOST.find(kind, name).factory, takes, settings)


@pytest.mark.parametrize("name", shipped_models())
def test_every_stage_of_a_shipped_model(name):
    model, twin = Model.load(name, HOST), Model.load(name, HOST)
    for stage in model.stages:
        check_loaded_stage(model, stage, like=twin)


def test_segmenter():
    testing.check_segmenter(HOST.find("segmenter", "energy").factory)
