import shutil

import numpy as np
import soundfile

from edgelid.engine.file_job import FileJob
from edgelid.review.folder import ReviewFolder
from edgelid.review.recording import cut_recordings


def audio_in(folder):
    return sorted(path.name for path in folder.glob("audio/*.wav"))


def test_a_second_run_keeps_names_and_files_and_skips_its_own_audio(
    run_edgelid, recording, tmp_path
):
    shutil.copy(recording, tmp_path)
    out = tmp_path / "review"
    assert run_edgelid("review", tmp_path, "--out", out).returncode == 0
    first = audio_in(out)
    (out / "labels.csv").write_text("mine")
    (tmp_path / "broken.wav").write_text("not audio")
    again = run_edgelid("review", tmp_path, tmp_path / recording.name, "--out", out)
    assert again.returncode == 1 and "broken.wav" in again.stderr
    assert "Found 4 transmissions" in again.stdout
    assert audio_in(out) == first and (out / "labels.csv").read_text() == "mine"
    assert out.stat().st_mode & 0o077 == 0


def test_a_folder_in_use_is_left_alone(run_edgelid, recording, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = run_edgelid("review", recording, "--out", tmp_path)
    assert result.returncode == 1 and "is not a review" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_without_transmissions_nothing_is_written(run_edgelid, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(8000), 8000)
    result = run_edgelid("review", tmp_path, "--out", tmp_path / "review")
    assert result.returncode == 1 and "No transmission" in result.stderr
    assert not (tmp_path / "review").exists()


def test_each_side_of_a_change_of_language_gets_its_own_audio(engine, speech, tmp_path):
    calls = [speech[language].resampled(8000).samples for language in ("es", "es", "en", "en")]
    soundfile.write(tmp_path / "run-on.wav", np.concatenate(calls), 8000)
    folder = ReviewFolder(tmp_path / "review")
    [found] = cut_recordings(FileJob(engine), [tmp_path / "run-on.wav"], folder)
    whole, _ = soundfile.read(tmp_path / "run-on.wav")
    assert {cut.decision.language for cut in found.cuts} == {"es", "en"}
    for cut in found.cuts:
        span = whole[round(cut.decision.start_s * 8000) : round(cut.decision.end_s * 8000)]
        played, _ = soundfile.read(folder.audio / f"{cut.id}.wav")
        assert np.corrcoef(played, span)[0, 1] > 0.99
