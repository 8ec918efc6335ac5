import re

import numpy as np
import pytest
import soundfile

from edgelid import Engine
from edgelid.model.shipped import shipped_models
from tests import needs

RATE_HZ = 8000


def share_answered(model, say, manner, answer, seconds=3):
    engine = Engine.load(model)
    decisions = [engine.identify(say(manner, seconds), RATE_HZ) for _ in range(40)]
    return np.mean([(d.language or d.status) == answer for d in decisions])


def before_and_after(result, row="Wrong or unanswered"):
    [line] = [line for line in result.stdout.splitlines() if line.startswith(row)]
    return [float(percent) for percent in re.findall(r"([\d.]+)% \(", line)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_learns_an_accent_that_the_model_gets_wrong(adapt, site, say, tone_model, out):
    original = contents(tone_model)
    result = adapt(site(es=("es", 40), en=("accented", 40)))
    before, after = before_and_after(result)
    assert result.returncode == 0 and before > 30 and after < 15
    assert "Adapting helps." in result.stdout
    assert share_answered(tone_model, say, "accented", "en") < 0.3
    assert share_answered(out, say, "accented", "en") > 0.65
    assert share_answered(out, say, "accented", "en", seconds=25) > 0.9
    assert share_answered(out, say, "es", "es") > 0.85
    assert share_answered(out, say, "en", "en") > 0.9
    assert contents(tone_model) == original


def test_a_few_lopsided_clips_leave_a_good_model_good(adapt, site, say, out):
    assert adapt(site(es=("es", 5), en=("en", 60))).returncode == 0
    for manner, answer in (("es", "es"), ("en", "en"), ("de", "other_language")):
        assert share_answered(out, say, manner, answer) > 0.95


@pytest.mark.parametrize("other_clips", [0, 2])
def test_where_it_would_not_help_it_says_so_and_answers_as_the_original(
    adapt, site, say, tone_model, out, other_clips
):
    result = adapt(site(es=("es", 20), en=("en", 20), other=("de", other_clips)))
    assert result.returncode == 0 and "no clear difference" in result.stdout
    engines = Engine.load(tone_model), Engine.load(out, explain=True)
    for samples in (say("fr"), say("de", 0.5), say("es", 0.5), say("accented", 0.5)):
        before, after = (e.identify(samples, RATE_HZ).probabilities for e in engines)
        assert after == pytest.approx(before, abs=0.04)
    assert engines[1].identify(np.zeros(RATE_HZ), RATE_HZ).status == "no_speech"


def test_it_adds_a_language_and_keeps_the_rest(adapt, site, say, out):
    result = adapt(site(es=("es", 30), en=("en", 30), FRA=("fr", 30), other=("de", 30)))
    assert "which does not know fr" in result.stdout
    assert re.search(r"fr: unanswered +30 of 30 +[0-4] of 30", result.stdout)
    for language in ("fr", "es", "en"):
        assert share_answered(out, say, language, language) > 0.8
    assert share_answered(out, say, "de", "fr") < 0.15
    decision = Engine.load(out, explain=True).identify(say("fr"), RATE_HZ)
    assert list(decision.probabilities) == ["es", "en", "fr", "other"]
    assert list(decision.explanation["scores"]["thirds.own"]) == ["es", "en"]


def test_any_two_languages_do(adapt, site, say, out):
    assert adapt(site(en=("en", 30), fr=("fr", 30))).returncode == 0
    assert Engine.load(out).languages == ("en", "fr")
    assert min(share_answered(out, say, name, name) for name in ("en", "fr")) > 0.8


def test_other_clips_keep_a_language_out_and_do_not_let_the_rest_in(
    adapt, site, say, tone_model, out
):
    folder = site(es=("es", 30), en=("en", 30), pt=("like-es", 30))
    result = adapt(folder, "--languages", "ES,en")
    assert "Counted as other: 30 pt." in result.stdout
    assert share_answered(tone_model, say, "like-es", "es") > 0.6
    assert share_answered(out, say, "like-es", "es") < 0.2
    assert share_answered(out, say, "de", "other_language") > 0.9


def test_one_language_and_other_leave_the_second_language_as_it_was(adapt, site, say, out):
    assert adapt(site(es=("es", 20), other=("like-es", 20))).returncode == 0
    assert share_answered(out, say, "en", "en") > 0.9


def test_labels_that_say_nothing_do_not_cross_validate(adapt, site):
    _, after = before_and_after(adapt(site(es=("accented", 50), en=("accented", 50))))
    assert after > 35


def test_a_worse_result_writes_nothing(adapt, site, out):
    # Two speakers sound alike in different languages, so what one teaches is wrong for the other.
    folder = site(es=("es", 5), en=("en", 5), alike=("like-es", 40))
    rows = [f"{name}/{name}{n}.wav,{name},{name}{n}" for name in ("es", "en") for n in range(5)]
    rows += [f"alike/like-es{n}.wav,{['es,Ana', 'en,Ben'][n % 2]}" for n in range(40)]
    (folder / "clips.csv").write_text("\n".join(["path,language,speaker", *rows]))
    result = adapt(folder / "clips.csv")
    assert result.returncode == 1 and "nothing was written" in result.stderr
    assert not out.exists()


def test_spans_of_one_recording_are_held_out_by_time(adapt, say, out, tmp_path):
    calls = [("es", "es"), ("en", "accented")] * 40
    soundfile.write(tmp_path / "day.wav", np.concatenate([say(m) for _, m in calls]), RATE_HZ)
    rows = [
        f"day.wav,{language},{3 * n},{3 * n + 3},{'model' if n < 7 else 'person'}"
        for n, (language, _) in enumerate(calls)
    ]
    (tmp_path / "day.csv").write_text("\n".join(["path,language,start_s,end_s,labelled_by", *rows]))
    result = adapt(tmp_path / "day.csv")
    assert "80 clips, held out by time" in result.stdout
    assert "7 of the 80 labels are a model's own" in result.stdout
    assert share_answered(out, say, "accented", "en") > 0.65


def test_a_plugin_may_learn_the_site(adapt, site, say, out):
    folder = site(es=("es", 20), en=("accented", 20))
    for _ in range(2):
        assert adapt(folder, "--classifier", "likest").returncode == 0
    assert share_answered(out, say, "accented", "en") > 0.65


def test_bad_and_silent_clips_are_named_and_left_out(adapt, site, out):
    folder = site(es=("es", 6), en=("en", 6))
    (folder / "es" / "broken.wav").write_text("not audio")
    soundfile.write(folder / "en" / "silent.wav", np.zeros(RATE_HZ), RATE_HZ)
    result = adapt(folder)
    assert result.returncode == 1 and "12 clips, held out by time" in result.stdout
    assert "broken.wav" in result.stderr and "silent.wav holds no speech" in result.stderr
    assert Engine.load(out).languages == ("es", "en")


@pytest.mark.parametrize(
    ("folders", "cause"),
    [
        ({"es": ("en", 9), "en": ("es", 9)}, "swapped"),
        ({"es": ("es", 9)}, "in each of two"),
        ({"es": ("es", 9), "en": ("en", 3)}, "'en' has too few clips: 3"),
    ],
)
def test_unusable_clips_are_refused(adapt, site, out, folders, cause):
    result = adapt(site(**folders))
    assert result.returncode == 1 and cause in result.stderr and not out.exists()


def test_only_an_earlier_adaptation_is_replaced(adapt, site, tone_model, out, tmp_path):
    folder = site(es=("es", 6), en=("en", 6))
    assert adapt(folder).returncode == adapt(folder).returncode == 0
    kept = contents(tmp_path)
    (tmp_path / "link").symlink_to(tone_model)
    for taken in (tmp_path / "link", tone_model / "inside", folder):
        result = adapt(folder, "--out", taken)
        assert result.returncode == 1 and "--out" in result.stderr
    assert "not an adapted model" in adapt(folder, "--model", out, "--out", tone_model).stderr
    assert "adapted already" in adapt(folder, "--model", out, "--out", tmp_path / "x").stderr
    assert contents(tone_model).items() | contents(folder).items() <= kept.items()


def test_words_need_a_model_that_knows_phones(adapt, site, tmp_path):
    (tmp_path / "words.txt").write_text("Iberia")
    result = adapt(site(es=("es", 6), en=("en", 6)), "--words", tmp_path / "words.txt")
    assert result.returncode == 1 and "cannot spot words" in result.stderr


@needs.espeak
@pytest.mark.parametrize("model", shipped_models())
def test_a_shipped_model_adapts_with_local_words(run_edgelid, speech, tmp_path, out, model):
    rng = np.random.default_rng(0)
    for language, audio in speech.items():
        (tmp_path / "site" / language).mkdir(parents=True)
        for number in range(6):
            noisy = audio.samples + rng.normal(0, 0.002, len(audio.samples))
            soundfile.write(tmp_path / "site" / language / f"{number}.wav", noisy, audio.rate_hz)
    (tmp_path / "words.txt").write_text("Air Europa\nSOTUK\n")
    options = ["--model", model, "--out", out, "--words", tmp_path / "words.txt"]
    result = run_edgelid("adapt", tmp_path / "site", *options)
    assert result.returncode == 0, result.stderr
    engine = Engine.load(out, explain=True)
    for language, audio in speech.items():
        assert engine.identify(audio.samples, audio.rate_hz).language == language
