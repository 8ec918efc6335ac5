"""The shipped model, as its users meet it."""

import json

import numpy as np
import pytest

from edgelid import EdgelidError, Engine, api
from edgelid.corpus.manifest import read_clips
from edgelid.languages import language_code
from edgelid.model.shipped import shipped_models
from edgelid_plugins.sinks.dashboard import Dashboard


@pytest.fixture(scope="module")
def world():
    return Engine.load("world")


def test_it_has_99_languages_that_can_be_typed_in_25_mb(world):
    assert len(world.languages) == 99
    assert tuple(map(language_code, world.languages)) == world.languages
    assert sum(file.stat().st_size for file in shipped_models()["world"].rglob("*.*")) < 25e6


@pytest.mark.parametrize("rate_hz", [8000, 44100])
def test_it_names_a_language_at_any_rate_and_level(world, speech, rate_hz):
    for language, audio in speech.items():
        samples = audio.resampled(rate_hz).samples
        loud, faint = (world.identify(gain * samples, rate_hz) for gain in (1, 0.02))
        assert loud.language == faint.language == language


@pytest.mark.parametrize(("name", "most_errors"), [("dev-world", 0.25), ("dev-world-radio", 0.45)])
def test_it_knows_real_speech(world, shared, name, most_errors):
    clips = read_clips(shared / "speech" / f"{name}.tsv")[::4]
    decisions = [world.identify_blocks(api.read_blocks(clip.path)) for clip in clips]
    errors = [d.likeliest != clip.language for d, clip in zip(decisions, clips, strict=True)]
    assert np.mean(errors) < most_errors


def test_tones_and_noise_are_not_speech(world):
    rng = np.random.default_rng(0)
    sounds = [api.non_speech(3, 16000, [], rng) for _ in range(30)]
    assert sum(world.identify(sound, 16000).status != "no_speech" for sound in sounds) <= 1


@pytest.mark.parametrize(
    ("languages", "searched", "summary"),
    [("fr,en,other", ["words.en"], "en"), ("fr,de,other", [], "other_language")],
)
def test_only_a_chosen_languages_words_are_searched(world, speech, languages, searched, summary):
    engine = Engine(world.model, languages, explain=True)
    decision = engine.identify(speech["en"].samples, speech["en"].rate_hz)
    assert list(decision.explanation["tokens"]) == searched
    assert decision.summary().split()[0] == summary


def test_a_language_that_a_model_lacks_leads_to_one_that_has_it(engine, world):
    with pytest.raises(EdgelidError, match=r"not know 'fr'.*es, en, other.*--model world"):
        Engine(engine.model, "fr,en")
    with pytest.raises(EdgelidError, match=r"not know 'eo'. Choose from: es, en, other.$"):
        Engine(engine.model, "eo,en")
    with pytest.raises(EdgelidError, match=r"not know 'eo'. `edgelid models` lists"):
        Engine(world.model, "eo,en")


def test_the_models_command_names_every_language(run_edgelid):
    listed = [json.loads(line) for line in run_edgelid("models", "--json").stdout.splitlines()]
    assert [each["name"] for each in listed] == list(shipped_models())
    assert all(name != code for each in listed for code, name in each["languages"].items())
    plain = run_edgelid("models").stdout
    assert "world: 99 languages" in plain and "fr  French" in plain


def test_the_dashboard_shows_the_few_likeliest(world, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    raw = dict.fromkeys(world.languages, 0.001) | {"ur": 0.6, "hi": 0.303}
    decision = world.policy.decide(raw, 0, 1, final=False)
    dashboard = Dashboard(api.Started(("tower",), world.languages))
    dashboard.update(api.Report(channel="tower", transmission=1, unix_time_s=0, decision=decision))
    shown = capsys.readouterr().out
    dashboard.close()
    assert "ur 60%  hi 30%" in shown and shown.count("%") == 4
