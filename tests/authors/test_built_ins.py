"""The built-in stages and segmenters keep the contracts that outsiders are held to."""

import pytest

from edgelid import testing
from edgelid.api import DEFAULT_MODEL, open_bundle
from edgelid.host import PluginHost
from edgelid.model.shipped import shipped_models
from edgelid.model.stage_graph import Model
from edgelid.testing.stages import check_loaded_stage
from tests import needs

HOST = PluginHost(allowed_packages=())
FRONTEND = open_bundle(DEFAULT_MODEL).spec.stages[0]
TRAINED_ON_TOY_SPEECH = {
    "log-mel": ("audio",),
    "running-log-mel": ("audio",),
    "mf-plp": ("audio",),
    "without-words": (["features", "emissions"], {"words": ["es:somos"]}),
    "reused-neural": (FRONTEND.name, {}, [FRONTEND]),
    "gmm-hmm": ("features", {"gaussians": 2, "languages": ["es"]}),
    "phone-loop": ("emissions",),
    "word-loop": ("emissions",),
    "acoustic": ("hypotheses",),
    "path-score": ("hypotheses",),
    "pprlm": ("hypotheses",),
    "prior": (["probabilities", "scores"],),
    "embedding": ("emissions",),
    "site-tokens": ("hypotheses",),
    "gaussian-stream": ("scores",),
    "speech-detector": ("features", {"gaussians": 2}),
    "average": ("scores",),
    "gaussian": ("scores",),
    "logistic": ("scores",),
    "site": (["probabilities", "scores"],),
}


def built_in(*kinds):
    return {plugin.name: plugin.factory for plugin in HOST.registrations if plugin.kind in kinds}


STAGES = built_in("frontend", "recognizer", "scorer", "classifier")


def test_no_stage_goes_unchecked():
    shipped = {stage.plugin for name in shipped_models() for stage in open_bundle(name).spec.stages}
    assert set(STAGES) - set(TRAINED_ON_TOY_SPEECH) - shipped == {"site-v1"}  # in released bundles


@needs.espeak
@pytest.mark.parametrize("name", TRAINED_ON_TOY_SPEECH)
def test_stage(name):
    testing.check_stage(STAGES[name], *TRAINED_ON_TOY_SPEECH[name])


@pytest.mark.parametrize("name", shipped_models())
def test_every_stage_of_a_shipped_model(name):
    model, twin = Model.load(name, HOST), Model.load(name, HOST)
    for stage in model.stages:
        check_loaded_stage(model, stage, like=twin)


@pytest.mark.parametrize("name", built_in("segmenter"))
def test_segmenter(name):
    testing.check_segmenter(built_in("segmenter")[name])
