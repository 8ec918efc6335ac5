import shutil

import pytest
import tomli_w

from edgelid import Engine
from edgelid.host import PluginHost
from edgelid.training.driver import train
from tests.plugins.papers import toy_languages


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    toy_languages.write_corpus(folder)
    return folder


@pytest.fixture
def folder(toy_corpus, tmp_path):
    """A copy of the toy corpus that a test may spoil."""
    return shutil.copytree(toy_corpus, tmp_path / "toy")


@pytest.fixture(scope="session")
def build():
    host = PluginHost()

    def build_stage(kind, plugin, languages=("es", "en"), **settings):
        return host.build(kind, plugin, settings, languages, 8000)

    return build_stage


@pytest.fixture(scope="session")
def train_toy():
    """Train `stages` on the toy corpus in `folder`, and load the result."""

    def train_stages(folder, stages, languages=("es", "en"), name="toy"):
        recipe = {
            "languages": languages,
            "rate_hz": 8000,
            "data": [{"clips": "clips.tsv", "languages": languages}],
            "channel": {"share": 0.0},
            "segmenter": {"plugin": "energy"},
            "stages": stages,
        }
        (folder / f"{name}.toml").write_text(tomli_w.dumps(recipe))
        bundle = train(folder / f"{name}.toml", folder / "cache", PluginHost())
        return Engine.load(bundle, explain=True)

    return train_stages
