"""The whole of training on a toy scale, with a real network, ONNX export and a back end."""

import shutil
import subprocess

import pytest
import soundfile

from edgelid import EdgelidError, Engine
from edgelid.host import PluginHost
from edgelid.plugin.settings import read_settings
from edgelid.testing import toy_speech
from edgelid.training.driver import train
from edgelid.training.recipe import Recipe
from tests import needs
from tests.toy_whisper import save_toy_whisper

SENTENCES = {
    "es": ["torre autoriza rodaje", "rodaje por la torre", "la pista está libre otra vez"],
    "en": ["tower says hold short", "hold this heading", "the runway is free again"],
}
RECIPE = """
languages = ["es", "en"]
rate_hz = 8000
data = [{ clips = "clips.tsv" }]
channel = { share = 0.2 }
segmenter = { plugin = "energy" }
stages = [
  { name = "mel", kind = "frontend", plugin = "running-log-mel", inputs = ["audio"] },
  { name = "encoder", kind = "recognizer", plugin = "neural", inputs = ["mel"], settings = { base = "WHISPER", teacher = "WHISPER", feed_forward_width = 64, steps = 120, batch_s = 12, learning_rate = 0.01 } },
  { name = "phones", kind = "recognizer", plugin = "phone-loop", inputs = ["encoder"] },
  { name = "pprlm", kind = "scorer", plugin = "pprlm", inputs = ["phones"] },
  { name = "head", kind = "scorer", plugin = "language-head", inputs = ["encoder"] },
  { name = "classifier", kind = "classifier", plugin = "gaussian", inputs = ["head", "pprlm"], settings = { min_speech_s = 0.0 }, fit = { parts = ["language"] } },
]
"""  # noqa: E501
CHEAP_RECIPE = """
languages = ["es", "en"]
rate_hz = 8000
data = [{ clips = "MANIFEST" }]
channel = { share = 0 }
segmenter = { plugin = "energy" }
stages = [
  { name = "plp", kind = "frontend", plugin = "mf-plp", inputs = ["audio"] },
  { name = "hmm", kind = "recognizer", plugin = "gmm-hmm", inputs = ["plp"], settings = { gaussians = 1 }, fit = { clips = ["MANIFEST"] } },
  { name = "phones", kind = "recognizer", plugin = "phone-loop", inputs = ["hmm"] },
  { name = "fit", kind = "scorer", plugin = "acoustic", inputs = ["phones"] },
  { name = "classifier", kind = "classifier", plugin = "logistic", inputs = ["fit"] },
]
"""  # noqa: E501

pytestmark = needs.program("espeak-ng")


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    rows = ["path\tlanguage\tspeaker\ttext"]
    for language, sentences in SENTENCES.items():
        for speaker in range(20):
            for number, text in enumerate(sentences):
                name = f"{language}-{speaker}-{number}.wav"
                voice = ["-v", language, "-p", str(20 + 3 * speaker)]
                subprocess.run(["espeak-ng", *voice, "-w", folder / name, text], check=True)
                rows.append(f"{name}\t{language}\t{speaker}\t{text}")
    (folder / "clips.tsv").write_text("\n".join(rows), "utf-8")
    return folder


@pytest.fixture
def recipe(clips, tmp_path):
    shutil.copytree(clips, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "toy.toml"
    path.write_text(RECIPE.replace("WHISPER", str(tmp_path / "whisper")))
    return path


@needs.module("torch", "the train extra")
def test_an_interrupted_run_resumes_and_makes_a_working_model(recipe, capsys, monkeypatch):
    for name, smaller in {
        "batches._POOL_CLIPS": 50,
        "optimiser._WARM_UP_STEPS": 20,
        "trainer._CHECKPOINT_STEPS": 100,
        "trainer._SAMPLE_CLIPS": 20,
    }.items():
        monkeypatch.setattr(f"edgelid_plugins.recognizers.neural.training.{name}", smaller)
    folder = recipe.parent
    save_toy_whisper(folder / "whisper", width=64, layers=1)

    def interrupt(_data, message):
        raise KeyboardInterrupt(message)

    with monkeypatch.context() as patch:
        patch.setattr("edgelid.training.stage_data.StageData.warn", interrupt)
        with pytest.raises(KeyboardInterrupt, match="step 100"):
            train(recipe, folder / "cache", PluginHost())
    assert not (folder / "toy").exists()

    engine = Engine.load(train(recipe, folder / "cache", PluginHost()))
    assert "step 100" not in capsys.readouterr().err
    for language in SENTENCES:
        assert engine.identify(*soundfile.read(folder / f"{language}-3-2.wav")).language == language

    recipe.write_text(recipe.read_text().replace("min_speech_s = 0.0", "min_speech_s = 0.01"))
    train(recipe, folder / "cache", PluginHost())
    assert [line.split(":")[0] for line in capsys.readouterr().err.splitlines()] == ["classifier"]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("rate_hz", "rate_hertz", "Did you mean 'rate_hz'"),
        ("steps =", "stpes =", "Did you mean 'steps'"),
        ("steps = 120", "steps = -1", "steps"),
        ('inputs = ["mel"]', 'inputs = ["mfcc"]', "needs 'mfcc'"),
        ('inputs = ["mel"]', 'inputs = ["audio"]', "takes features, but 'audio' gives audio"),
        ('inputs = ["mel"]', 'inputs = ["mel", "mel"]', "wrong number of inputs"),
        ('parts = ["language"]', 'parts = ["third"]', "fits on 'third'"),
        ('"es", "en"', '"es", "fr"', "No clip is in 'fr'"),
        ("clips.tsv", "absent.tsv", "absent.tsv"),
        ("data = [", "data = [[", "not valid TOML"),
    ],
)
def test_a_wrong_recipe_is_named_before_any_training(recipe, right, wrong, cause):
    recipe.write_text(recipe.read_text().replace(right, wrong))
    with pytest.raises(EdgelidError, match=cause):
        train(recipe, recipe.parent / "cache", PluginHost())
    assert not (recipe.parent / "cache").exists()


def test_a_missing_clip_is_named(recipe, run_edgelid):
    (recipe.parent / "en-4-1.wav").unlink()
    result = run_edgelid("train", recipe, "--cache", recipe.parent / "cache")
    assert "en-4-1.wav" in result.stderr
    assert result.returncode == 1


def test_paths_may_start_from_a_corpus_that_is_given_apart(tmp_path, run_edgelid):
    (corpus := tmp_path / "my {speech}").mkdir()
    toy_speech.write_corpus(corpus)
    (recipe := tmp_path / "toy.toml").write_text(
        CHEAP_RECIPE.replace("MANIFEST", "{corpus}/toy.tsv")
    )
    for wrong, remedy in ((None, "with --corpus"), (tmp_path, "Check --corpus")):
        with pytest.raises(EdgelidError, match=remedy):
            train(recipe, tmp_path / "cache", PluginHost(), corpus=wrong)
    result = run_edgelid("train", recipe, "--corpus", corpus, "--cache", tmp_path / "cache")
    assert result.returncode == 0, result.stderr


def test_language_codes_are_read_as_people_type_them(recipe):
    recipe.write_text(recipe.read_text().replace('"es", "en"', '"ES", "en-GB"'))
    assert read_settings(recipe, Recipe).languages == ("es", "en")


def test_a_plugin_that_fails_to_fit_is_named(recipe, monkeypatch):
    monkeypatch.setattr("edgelid_plugins.frontends.log_mel.LogMel.fit", lambda *_: 1 / 0)
    with pytest.raises(
        EdgelidError, match="frontend 'running-log-mel' of edgelid failed: ZeroDivision"
    ):
        train(recipe, recipe.parent / "cache", PluginHost())


def test_the_cache_knows_files_by_their_content_and_not_their_paths(tmp_path, capsys):
    toy_speech.write_corpus(tmp_path)

    def fitted(manifest):
        (tmp_path / "toy.toml").write_text(CHEAP_RECIPE.replace("MANIFEST", manifest))
        train(tmp_path / "toy.toml", tmp_path / "cache", PluginHost())
        return capsys.readouterr().err.count("fitted in")

    assert fitted("toy.tsv") == 5
    assert fitted(f"../{tmp_path.name}/./toy.tsv") == 0
    samples, rate_hz = soundfile.read(tmp_path / "es0.wav")
    soundfile.write(tmp_path / "es0.wav", samples[::-1], rate_hz)
    assert fitted("toy.tsv") == 5
