import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edgelid import Engine
from edgelid.adaptation.back_end import folds
from edgelid.adaptation.scored_clip import ScoredClip
from edgelid.adaptation.site_clips import MAX_CLIPS, read_site_clips
from edgelid.corpus.manifest import Clip
from edgelid.model.shipped import shipped_models
from tests import needs

RATE_HZ = 8000


def share_answered(model, say, manner, answer, seconds=3):
    engine = Engine.load(model)
    decisions = [engine.identify(say(manner, seconds), RATE_HZ) for _ in range(40)]
    return np.mean([(d.language or d.status) == answer for d in decisions])


def before_and_after(result, row="Balanced error"):
    [line] = [line for line in result.stdout.splitlines() if line.startswith(row)]
    return [float(percent) for percent in re.findall(r"([\d.]+)% \(", line)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_learns_an_accent_that_the_model_gets_wrong(adapt, site, say, tone_model, out):
    original = contents(tone_model)
    result = adapt(site(es=("es", 40), en=("accented", 40)))
    before, after = before_and_after(result)
    assert result.returncode == 0 and before > 30 and after < 5
    assert share_answered(tone_model, say, "accented", "en") < 0.3
    assert share_answered(out, say, "accented", "en") > 0.65
    assert share_answered(out, say, "accented", "en", seconds=25) > 0.9
    assert share_answered(out, say, "es", "es") > 0.85
    assert share_answered(out, say, "en", "en") > 0.9
    assert contents(tone_model) == original


@pytest.mark.parametrize("other_clips", [0, 2])
def test_without_enough_other_clips_that_class_keeps_its_probability(
    adapt, site, say, tone_model, out, other_clips
):
    adapt(site(es=("es", 20), en=("accented", 20), other=("de", other_clips)))
    engines = Engine.load(tone_model), Engine.load(out, explain=True)
    for samples in (say("fr"), say("de", 0.5), say("es", 0.5)):
        before, after = (e.identify(samples, RATE_HZ).probabilities["other"] for e in engines)
        assert after == pytest.approx(before, rel=1e-3)
    assert engines[1].identify(np.zeros(RATE_HZ), RATE_HZ).status == "no_speech"


@pytest.mark.parametrize("other_clips", [0, 30])
def test_it_adds_a_language_and_keeps_the_rest(adapt, site, say, out, other_clips):
    result = adapt(site(es=("es", 30), en=("en", 30), FRA=("fr", 30), other=("de", other_clips)))
    before, after = before_and_after(result, "Error in fr")
    assert before == 100 and after < 5
    for language in ("fr", "es", "en"):
        assert share_answered(out, say, language, language) > 0.8
    assert share_answered(out, say, "de", "fr") < 0.15
    assert share_answered(out, say, "de", "other_language") > 0.5
    decision = Engine.load(out, explain=True).identify(say("fr"), RATE_HZ)
    assert list(decision.probabilities) == ["es", "en", "fr", "other"]
    assert list(decision.explanation["scores"]["thirds.own"]) == ["es", "en"]


def test_a_few_lopsided_clips_leave_a_good_model_good(adapt, site, say, out):
    assert adapt(site(es=("es", 5), en=("en", 60))).returncode == 0
    for manner, answer in (("es", "es"), ("en", "en"), ("de", "other_language")):
        assert share_answered(out, say, manner, answer) > 0.95


def test_labels_that_say_nothing_do_not_cross_validate(adapt, site):
    _, after = before_and_after(adapt(site(es=("accented", 50), en=("accented", 50))))
    assert after > 35


def test_a_worse_result_writes_nothing(adapt, site, out, tmp_path):
    # Two speakers sound alike in different languages, so what one teaches is wrong for the other.
    folder = site(es=("es", 5), en=("en", 5), alike=("accented", 40))
    rows = [f"{name}/{name}{n}.wav,{name},{name}{n}" for name in ("es", "en") for n in range(5)]
    rows += [f"alike/accented{n}.wav,{['es,Ana', 'en,Ben'][n % 2]}" for n in range(40)]
    (folder / "clips.csv").write_text("\n".join(["path,language,speaker", *rows]))
    result = adapt(folder / "clips.csv")
    assert result.returncode == 1 and "nothing was written" in result.stderr
    assert not out.exists()


def test_bad_and_silent_clips_are_named_and_left_out(adapt, site, out):
    folder = site(es=("es", 6), en=("en", 6))
    (folder / "es" / "broken.wav").write_text("not audio")
    soundfile.write(folder / "en" / "silent.wav", np.zeros(RATE_HZ), RATE_HZ)
    result = adapt(folder)
    assert result.returncode == 1 and "on 12 clips" in result.stdout
    assert "broken.wav" in result.stderr and "silent.wav holds no speech" in result.stderr
    assert Engine.load(out).languages == ("es", "en")


@pytest.mark.parametrize(
    ("folders", "cause"),
    [
        ({"en": ("en", 9), "fr": ("fr", 9)}, "needs clips in 'es' too"),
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


def test_folds_hold_out_each_clip_once_and_never_split_a_speaker():
    clips = [Clip(Path(f"{n}.wav"), ["es", "en"][n % 2], f"speaker {n % 11}") for n in range(60)]
    splits = list(folds([ScoredClip(clip, 1.0, {}, []) for clip in clips]))
    assert sorted(h.clip.path for _, held in splits for h in held) == sorted(c.path for c in clips)
    for training, held_out in splits:
        assert not {h.clip.speaker for h in training} & {h.clip.speaker for h in held_out}


def test_a_large_site_is_sampled_without_losing_its_rare_language(tmp_path):
    rows = [f"{n}.wav,{'es' if n < 30 else 'en'}" for n in range(5000)]
    (tmp_path / "clips.csv").write_text("\n".join(["path,language", *rows]))
    languages = [clip.language for clip in read_site_clips(tmp_path / "clips.csv", ("es", "en"))]
    assert (len(languages), languages.count("es")) == (MAX_CLIPS, 30)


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
