"""What is said of single clips and their labels, with two languages and with many."""

import csv
import io
import itertools
import re
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from edgelid.corpus.manifest import Clip, read_clips
from edgelid.engine.policy import Policy
from edgelid.evaluation.clip_rows import clip_rows
from edgelid.evaluation.report import report_html
from edgelid.evaluation.summary import summarise
from edgelid.evaluation.summary_text import notes, tables
from edgelid.evaluation.trial import Mistake, Trial
from edgelid.evaluation.worst_clips import playable_wav, worst_trials
from tests.evaluation.test_figures import trial


def listed(each, language=None, **more):
    return replace(each, clip=Clip(each.path, language or each.truth, **more))


def test_the_worst_clips_hold_every_kind_of_mistake_from_every_set():
    trials = [trial("other", "world", es=1)] * 30 + [trial("other", "air", es=0.9, other=0.1)]
    trials += [trial("es", en=0.9, es=0.1), trial("es", other=1), trial("es")]
    trials += [trial("es", es=0.6, en=0.4), trial("no_speech", en=1)]
    trials += [trial("es", es=1), trial("other", other=1), trial("no_speech")]
    worst = worst_trials(trials)
    assert len(worst) == 12 and {each.mistake for each in worst} == set(Mistake)
    assert worst[0].mistake is Mistake.WRONG_LANGUAGE
    assert [each.set_name for each in worst[1:3]] == ["world", "air"]


def test_a_span_plays_its_own_audio(tmp_path):
    soundfile.write(tmp_path / "day.wav", np.repeat([0.5, -0.5, 0.5], 8000), 8000)
    span = replace(trial("es", duration_s=1), path=tmp_path / "day.wav")
    samples, _ = soundfile.read(io.BytesIO(playable_wav(listed(span, start_s=1, end_s=2), 8000)))
    assert len(samples) == 8000 and samples.max() < 0


def test_a_models_labels_and_those_counted_as_other_are_told():
    trials = [listed(trial("es", es=1), labelled_by="model")] * 3 + [listed(trial("es", en=1))]
    trials += [listed(trial("other", other=1), label) for label in ("fr", "pt", "pt", "other")]
    summary = summarise(trials)
    assert summary.balanced_error.share == 0.25
    assert summary.balanced_error_without_model_labels.share == 1
    assert notes(summary)[0] == "Counted as other: pt (2), fr (1)."
    assert notes(summary)[1].startswith("3 of 8 labels are a model's")
    assert notes(summarise([listed(trial("es", es=1))])) == []


def test_a_folder_that_the_sink_sorted_does_not_pass_for_a_persons():
    kept = replace(trial("es", es=1), path=Path("es/000000007_20261231T235959Z_tower.wav"))
    [note] = notes(summarise([listed(kept), listed(kept, labelled_by="person")]))
    assert note.startswith("1 of 2 clips were sorted by the `clips` sink")


def test_rows_keep_text_as_text_and_are_a_manifest(tmp_path):
    wrong = listed(trial("es", "=1+1", en=0.9, es=0.1), speaker="@ana", start_s=1.5, end_s=4)
    content = b"".join(clip_rows([wrong, listed(trial("other", other=1), "pt")]))
    first, second = csv.DictReader(io.StringIO(content.decode()))
    assert (first["set"], first["speaker"]) == ("'=1+1", "'@ana")
    assert (first["answer"], first["mistake"], first["is_error"]) == ("en", "wrong language", "1")
    assert (second["truth"], second["mistake"], second["is_error"]) == ("other", "", "")
    (tmp_path / "rows.csv").write_bytes(content)
    clips = read_clips(tmp_path / "rows.csv")
    assert [(c.language, c.start_s, c.end_s) for c in clips] == [("es", 1.5, 4), ("pt", 0, None)]


def test_99_languages_fit_a_screen_and_a_page(engine, speech_files):
    codes = list(map("".join, itertools.product(string.ascii_lowercase, repeat=2)))[:99]
    policy, rng, trials = Policy(0.8, {}, codes), np.random.default_rng(0), []
    for number in [*range(99), *[5] * 20]:
        logits = 2 * rng.standard_normal(99) + 7 * np.eye(99)[number]
        decision = policy.decide(dict(zip(codes, np.exp(logits), strict=True)), 0, 2, True)
        scores = {"head.logits": dict(zip(codes, logits, strict=True))}
        decision = replace(decision, explanation={"scores": scores})
        trials.append(Trial("world", speech_files["es"], codes[number], 2, decision))
    summary = summarise(trials)
    assert max(len(line) for table in tables(summary) for line in str(table).splitlines()) < 80
    page = report_html(trials, summary, engine.model.spec, "")
    assert re.findall(r'<img alt="(.*?)"', page)[-2:] == [
        "Log odds of af",
        "head.logits: af minus its best rival",
    ]
    assert len(page) < 1_500_000
