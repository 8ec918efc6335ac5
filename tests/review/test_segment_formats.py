import csv
import io
import json
import os
import shutil

import numpy as np
import pytest
import soundfile

from edgelid.corpus.manifest import read_clips


def test_csv_is_a_manifest_anywhere_and_passes_for_no_persons(run_edgelid, recording, tmp_path):
    options = {"cwd": recording.parent, "env": os.environ | {"PYTHONIOENCODING": "ascii"}}
    printed = run_edgelid("identify", "--segments", "--csv", recording.name, text=False, **options)
    manifest = tmp_path / "day.csv"
    manifest.write_bytes(printed.stdout)
    clips = read_clips(manifest)
    assert [clip.language for clip in clips] == ["es", "en", "es", "en"]
    assert {(clip.path, clip.labelled_by) for clip in clips} == {(recording, "model")}
    for separator in ",;":
        rows = csv.reader(io.StringIO(printed.stdout.decode()), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "<"))]

    judged = run_edgelid("evaluate", manifest).stdout
    assert "4 of 4 labels are a model's guesses" in judged
    assert "0 of 4" in judged.splitlines()[1]


def test_a_whole_file_has_no_span_and_a_name_that_cannot_be_listed_is_refused(
    run_edgelid, recording, tmp_path
):
    soundfile.write(tmp_path / "silence.wav", np.zeros(8000), 8000)
    shutil.copy(recording, tmp_path / "two\nlines.wav")
    result = run_edgelid("identify", "--csv", tmp_path)
    (tmp_path / "day.csv").write_text(result.stdout)
    [clip] = read_clips(tmp_path / "day.csv")
    assert (clip.language, clip.start_s, clip.end_s) == ("no_speech", 0, None)
    assert result.returncode == 1 and "cannot name" in result.stderr


def test_audacity_labels_are_the_transmissions(run_edgelid, recording):
    lines = run_edgelid("identify", "--audacity", recording).stdout.splitlines()
    decisions = run_edgelid("identify", "--segments", "--json", recording).stdout.splitlines()
    assert len(lines) == 4
    for line, decision in zip(lines, map(json.loads, decisions), strict=True):
        start, end, label = line.split("\t")
        assert float(start) == pytest.approx(decision["start_s"], abs=0.01)
        assert float(end) == pytest.approx(decision["end_s"], abs=0.01)
        assert label.startswith(decision["language"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--audacity", "second.wav"], "one recording"),
        (["--csv", "--json"], "only one"),
        (["--csv", "--raw", "alaw"], "cannot hold"),
    ],
)
def test_options_that_do_not_go_together_are_refused(run_edgelid, recording, options, cause):
    result = run_edgelid("identify", recording, *options)
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
