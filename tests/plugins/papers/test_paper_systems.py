"""Both papers' systems, trained from recipes on made-up languages with their own lexicon files."""

import subprocess
import sys
import tomllib
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edgelid import EdgelidError, Engine, api
from edgelid.host import PluginHost
from edgelid.model.stage_graph import Model
from edgelid.plugin.settings import read_settings
from edgelid.training.recipe import Recipe
from tests.plugins.papers.toy_languages import RATE_HZ, WORDS, sentence, speak

MODELS = Path(__file__).parents[3] / "models"


def stage(name, kind, plugin, inputs, parts=(), **settings):
    spec = {"name": name, "kind": kind, "plugin": plugin, "inputs": inputs}
    return spec | {"settings": settings, "fit": {"parts": parts}}


def shrunk(recipe):
    """A shipped recipe's stages, at the toy corpus's size and with its lexicons."""
    stages = tomllib.loads((MODELS / recipe).read_text("utf-8"))["stages"]
    for spec in stages:
        settings = spec.setdefault("settings", {})
        spec["fit"] = {
            "parts": [p for p in spec.get("fit", {}).get("parts", []) if p != "calibration"]
        }
        if spec["kind"] == "recognizer":
            settings["lexicon"] = {name: f"{name}.dict" for name in settings["languages"]}
        if spec["plugin"] in ("gmm-hmm", "gaussian-stream", "speech-detector"):
            settings["gaussians"] = {"gmm-hmm": 2, "gaussian-stream": 1}.get(spec["plugin"], 8)
        if "tied_states" in settings:
            settings["tied_states"] = 30
    return stages


def small_system(**hmm):
    lexicon = {"es": "es.dict", "en": "en.dict"}
    return [
        stage("plp", "frontend", "mf-plp", ["audio"]),
        stage("hmm", "recognizer", "gmm-hmm", ["plp"], lexicon=lexicon, **{"gaussians": 1} | hmm),
        stage("words", "recognizer", "word-loop", ["hmm"], lexicon=lexicon, unknown_share=0.0),
        stage("score", "scorer", "acoustic", ["words"]),
        stage("classifier", "classifier", "average", ["score"]),
    ]


@pytest.fixture(scope="module")
def three_languages(toy_corpus, train_toy):
    return train_toy(toy_corpus, shrunk("recipes/es-en-fr.toml"), ("es", "en", "fr"), "three")


@pytest.fixture(scope="module")
def full_recognition(toy_corpus, train_toy):
    return train_toy(toy_corpus, shrunk("recipes/full-recognition.toml"), name="words")


@pytest.mark.parametrize("language", WORDS)
def test_the_first_system_tells_three_languages_apart(three_languages, language):
    rng = np.random.default_rng(1)
    for _ in range(3):
        words = sentence(language, rng)
        decision = three_languages.identify(speak(words, rng)[0], RATE_HZ)
        assert decision.language == language
        tokens = decision.explanation["tokens"][f"phones-{language}.{language}"]
        heard = tokens.replace("<sil>", "").replace(" ", "")
        assert SequenceMatcher(None, heard, "".join(words)).ratio() > 0.8


def test_a_flat_start_finds_where_each_phone_is(three_languages):
    samples, truth = speak(["masa", "kura", "misu"], np.random.default_rng(2))
    outputs = three_languages.model.outputs(api.Audio(samples, RATE_HZ))
    emissions = outputs["hmm-es"]
    heard = np.array(["", *emissions.topology.phones])[emissions.log_scores.argmax(axis=1) // 3]
    assert np.mean(heard == truth[160::80][: len(heard)]) > 0.7
    tokens = outputs["phones-es"]["es"].tokens
    assert tokens == ("<sil>", *"masakuramisu", "<sil>")


def test_inventories_come_from_each_lexicon(three_languages):
    outputs = three_languages.model.outputs(api.Audio(np.zeros(800, np.float32), RATE_HZ))
    for language, words in WORDS.items():
        assert outputs[f"hmm-{language}"].topology.phones == sorted(set("".join(words)))


@pytest.mark.parametrize("language", ["es", "en"])
def test_the_second_system_explains_itself_in_words(full_recognition, language):
    rng = np.random.default_rng(3)
    words = sentence(language, rng)
    decision = full_recognition.identify(speak(words, rng)[0], RATE_HZ)
    assert decision.probabilities[language] > 0.5
    assert decision.explanation["tokens"][f"words-{language}.{language}"].split() == words


def test_triphone_states_are_tied_to_the_number_asked(full_recognition):
    outputs = full_recognition.model.outputs(api.Audio(np.zeros(800, np.float32), RATE_HZ))
    emissions = outputs["triphones-es"]
    assert emissions.log_scores.shape[1] == 30
    assert np.unique(emissions.topology.columns).tolist() == list(range(30))


def test_faults_in_the_data_are_reported_by_name(folder, train_toy, capsys):
    soundfile.write(folder / "cut.wav", np.zeros(1000), RATE_HZ)
    soundfile.write(folder / "shift.wav", np.zeros(61 * RATE_HZ), RATE_HZ)
    with (folder / "clips.tsv").open("a") as manifest:
        manifest.write("cut.wav\tes\tx\tmasa sika kura\nes-0.wav\tes\tx\tmasa Barajas\n")
        manifest.write("shift.wav\tes\tx\tmasa\n")
    engine = train_toy(folder, small_system(gaussians=64, tied_states=5000))
    report = capsys.readouterr().err
    assert "hmm: left out what the 'es' lexicon lacks: barajas" in report
    assert "words: left out what the 'es' lexicon lacks: barajas" in report
    assert "cut.wav, which will not align: it is too short" in report
    assert "shift.wav, which will not align: it is longer than 60 s" in report
    assert "too little data for 64 Gaussians a state, so these phones have fewer: " in report
    assert "too little data for 5000 tied states" in report
    rng = np.random.default_rng(4)
    assert engine.identify(speak(sentence("en", rng), rng)[0], RATE_HZ).language == "en"


def test_a_failed_run_leaves_the_existing_bundle_whole(folder, train_toy):
    train_toy(folder, small_system())
    before = {path: path.read_bytes() for path in (folder / "toy").rglob("*") if path.is_file()}
    (folder / "es.dict").write_text("hola o l a\n")
    (folder / "en.dict").write_text("hello e l o\n")
    with pytest.raises(EdgelidError, match="'hmm' has no clip in es or en with a usable"):
        train_toy(folder, small_system())
    assert {path: path.read_bytes() for path in before} == before
    assert Engine.load(folder / "toy").languages == ("es", "en")


def test_a_recognizer_cannot_be_set_to_a_language_that_the_model_lacks(folder, train_toy):
    with pytest.raises(EdgelidError, match="'fr', which is not among the model's languages"):
        train_toy(folder, small_system(languages=["fr"]))


def test_training_needs_no_torch(three_languages, toy_corpus, tmp_path):
    code = "import sys; sys.modules['torch'] = None; from edgelid.cli import main; main()"
    options = ["--cache", tmp_path / "cache", "--out", tmp_path / "model"]
    subprocess.run(
        [sys.executable, "-c", code, "train", toy_corpus / "three.toml", *options], check=True
    )
    assert Engine.load(tmp_path / "model").languages == ("es", "en", "fr")


@pytest.mark.parametrize(
    "path", [MODELS / "es-en-classic/recipe.toml", *MODELS.glob("recipes/*.toml")]
)
def test_shipped_recipes_name_real_plugins_and_settings(path):
    recipe = read_settings(path, Recipe)
    assert len(Model(recipe.model_spec(), PluginHost()).stages) == len(recipe.stages)
