"""Over a very small Whisper with random weights."""

import numpy as np
import pytest
import tomli_w

from edgelid import EdgelidError, Engine
from edgelid.host import PluginHost
from edgelid.plugin.settings import parse_settings
from edgelid.training.driver import train
from edgelid.training.recipe import Recipe
from edgelid.training.split import read_corpus
from tests import needs
from tests.toy_whisper import save_toy_whisper

pytestmark = needs.module("torch", "the train extra")
LANGUAGES = ("es", "en", "jv")


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper")
    return save_toy_whisper(folder), str(folder)


def test_a_few_clusters_stand_in_for_whispers_padding(whisper, speech):
    import torch

    from edgelid_plugins.recognizers.world.features import SILENCE, whisper_features
    from edgelid_plugins.recognizers.world.training.padding import unpadded
    from edgelid_plugins.recognizers.world.training.pretrained import load_whisper

    original, folder = whisper
    es, en = (
        torch.tensor(whisper_features(audio.resampled(16000).samples)[None, :200])
        for audio in speech.values()
    )
    padded = torch.nn.functional.pad(es, (0, 0, 0, 2800), value=SILENCE)
    wanted = original(padded.mT, decoder_input_ids=torch.tensor([[1]])).logits[0, 0, 5:]
    network = load_whisper(folder, LANGUAGES)

    def distance(prediction):
        return (prediction.logits[0] - wanted + wanted.mean()).abs().max()

    assert distance(network(padded)) < 1e-3
    assert distance(unpadded(network, en, 0.16)(es)) < distance(network(es)) / 4


def test_a_language_that_whisper_lacks_is_named(whisper):
    from edgelid_plugins.recognizers.world.training.pretrained import load_whisper

    with pytest.raises(EdgelidError, match="does not know 'fr'"):
        load_whisper(whisper[1], ("es", "fr"))


def test_a_recipe_tunes_it_and_keeps_a_language_that_has_no_clips(whisper, folder, speech):
    settings = {"base": whisper[1], "teacher": whisper[1], "steps": 3, "batch_s": 10.0}
    rows = [
        ("whisper", "recognizer", "world", "audio", settings),
        ("logits", "scorer", "language-logits", "whisper", {}),
        ("classifier", "classifier", "second-opinion", "logits", {}),
    ]
    recipe = {
        "languages": LANGUAGES,
        "inherits_languages": True,
        "rate_hz": 16000,
        "data": [{"clips": "clips.tsv"}],
        "segmenter": {"plugin": "energy"},
        "stages": [
            {"name": name, "kind": kind, "plugin": plugin, "inputs": [source], "settings": own}
            | {"fit": {"draws": 12}}
            for name, kind, plugin, source, own in rows
        ],
    }
    (folder / "many.toml").write_text(tomli_w.dumps(recipe))
    engine = Engine.load(train(folder / "many.toml", folder / "cache", PluginHost()))
    decision = engine.identify(speech["es"].samples, speech["es"].rate_hz)
    assert tuple(decision.probabilities) == LANGUAGES
    assert np.isclose(sum(decision.probabilities.values()), 1)
    assert list((folder / "cache").glob("whisper-*/training.pt"))


def test_data_that_is_put_in_one_part_leaves_the_split_of_the_rest_alone(folder):
    def parts(*entries):
        stages = [{"name": "s", "kind": "scorer", "plugin": "s", "inputs": ["audio"]}]
        stages += [{"name": "c", "kind": "classifier", "plugin": "c", "inputs": ["s"]}]
        table = {"languages": ["es", "en"], "rate_hz": 8000, "segmenter": {"plugin": "energy"}}
        table |= {"stages": stages, "data": [{"clips": "clips.tsv"}, *entries]}
        return [clip.part for clip in read_corpus(parse_settings(table, Recipe, "recipe"), folder)]

    alone = parts()
    assert parts({"clips": "clips.tsv", "part": "language"}) == alone + ["language"] * len(alone)
    with pytest.raises(EdgelidError, match="the part 'lang', which is not defined"):
        parts({"clips": "clips.tsv", "part": "lang"})
