import base64
import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

HOSTILE_NAME = "<img src=x onerror=alert(1)> $x$ & co"


@pytest.fixture
def clips(tmp_path, speech_files):
    """A clip of each language, a Spanish one labelled English, and silence labelled Spanish."""
    folder = tmp_path / "tower"
    for label, name, spoken in (("es", "a", "es"), ("en", "b", "en"), ("en", HOSTILE_NAME, "es")):
        (folder / label).mkdir(parents=True, exist_ok=True)
        shutil.copy(speech_files[spoken], folder / label / f"{name}.flac")
    soundfile.write(folder / "es" / "silence.wav", np.zeros(8000), 8000)
    return folder


def test_errors_are_counted_by_language_and_set(run_edgelid, clips):
    manifest = clips / "listed.csv"
    manifest.write_text("Path;Language\nes\\a.flac;spa\nen/b.flac;fr\n")
    result = run_edgelid("evaluate", clips, manifest, "--json")
    summary = json.loads(result.stdout)
    counts = {
        name: {language: (rate["count"], rate["clips"]) for language, rate in rates.items()}
        for name, rates in summary["error_by_set"].items()
    }
    assert counts == {"tower": {"en": (1, 2), "es": (1, 2)}, "listed": {"es": (0, 1)}}
    assert summary["balanced_error"]["share"] == (0.5 + 0.25) / 2
    assert summary["other_given_a_language"]["clips"] == 1
    assert summary["confusion"]["es"]["no_speech"] == 1
    assert result.returncode == 0


def test_a_language_that_is_not_on_offer_counts_as_other(run_edgelid, clips):
    summary = json.loads(run_edgelid("evaluate", clips, "--json", "--languages", "ES").stdout)
    assert sorted(summary["confusion"]) == ["es", "other"]


def test_a_row_per_clip_with_the_notes_apart(run_edgelid, clips):
    result = run_edgelid("evaluate", clips, "--csv", "--languages", "es")
    rows = {Path(row["path"]).stem: row for row in csv.DictReader(io.StringIO(result.stdout))}
    assert {name: row["mistake"] for name, row in rows.items()} == {
        "a": "",
        "b": "",
        "silence": "speech missed",
        HOSTILE_NAME: "other language named",
    }
    assert "Counted as other: en (2)." in result.stderr


def test_clips_can_be_cut(run_edgelid, clips):
    summary = json.loads(run_edgelid("evaluate", clips, "--json", "--max-seconds", 2).stdout)
    bands = {band: rate["clips"] for band, rate in summary["error_by_duration"].items()}
    assert bands == {"up to 1 s": 1, "1 to 2 s": 3}


def test_a_bad_clip_is_reported_and_the_rest_are_judged(run_edgelid, clips):
    (clips / "en" / "broken.wav").write_text("not audio")
    result = run_edgelid("evaluate", clips)
    assert result.returncode == 1 and "broken.wav" in result.stderr
    assert re.search(r"Balanced error +50.0% .* 2 of 4", result.stdout)
    assert re.search(r"Unreadable clips, left out +1", result.stdout)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--max-seconds", "nan"], "above zero"),
        (["--report", "clips.tsv"], "ends in .html"),
        (["--report", "absent/report.html"], "no folder"),
        (["absent.tsv"], "Cannot read"),
    ],
)
def test_a_mistake_is_named_before_the_run(run_edgelid, clips, options, cause):
    result = run_edgelid("evaluate", clips, *options, cwd=clips)
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr


def test_the_report_is_one_page_with_plots_and_the_worst_clip_first(run_edgelid, clips, tmp_path):
    run_edgelid("evaluate", clips, "--report", tmp_path / "report.html", "--max-seconds", 3)
    page = (tmp_path / "report.html").read_text("utf-8")
    plots = re.findall(r'<img alt="(.*?)"', page)
    assert plots[:2] == ["DET curve", "Calibration"] and len(plots) > 5
    assert all(source.startswith("data:") for source in re.findall(r'src="(.*?)"', page))
    assert HOSTILE_NAME not in page
    assert re.search(r"Audio</th></tr>\s*<tr><td>en/&lt;img", page)
    first_audio = base64.b64decode(re.search(r'audio/wav;base64,(.*?)"', page)[1])
    assert soundfile.info(io.BytesIO(first_audio)).duration == pytest.approx(3, abs=0.01)


def test_a_report_on_silence_alone_says_what_it_cannot_show(run_edgelid, clips, tmp_path):
    (clips / "one.csv").write_text("path,language\nes/silence.wav,es\n")
    run_edgelid("evaluate", clips / "one.csv", "--report", tmp_path / "report.html")
    assert "cannot show" in (tmp_path / "report.html").read_text("utf-8")
