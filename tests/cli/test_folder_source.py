import json

import soundfile


def test_a_folder_is_played_as_separate_calls_past_a_bad_file(run_edgelid, speech, tmp_path):
    for name, language, rate_hz in [("1", "es", 16_000), ("2", "en", 16_000), ("4", "es", 8000)]:
        audio = speech[language].resampled(rate_hz)
        soundfile.write(tmp_path / f"{name}.wav", audio.samples, rate_hz)
    (tmp_path / "3.wav").write_text("junk")
    result = run_edgelid("listen", "--source", f"file:{tmp_path}", "--sink", "jsonl:-")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["language"] for line in lines if line.get("final")] == ["es", "en", "es"]
    assert "1 of 4 files could not be read" in result.stderr
    assert result.returncode == 1


def test_a_folder_without_audio_is_refused(run_edgelid, tmp_path):
    assert "holds no audio files" in run_edgelid("listen", "--source", f"file:{tmp_path}").stderr
