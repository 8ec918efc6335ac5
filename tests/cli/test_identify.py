import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile


@pytest.fixture
def identify(run_edgelid):
    def run(*arguments, **options):
        result = run_edgelid("identify", "--json", *arguments, **options)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


def languages(lines):
    return [line["language"] for line in lines]


def test_json_has_the_documented_keys(identify, speech_files):
    [line] = identify(speech_files["es"])
    assert list(line) == [
        "source", "start_s", "end_s", "final", "status", "language", "confidence", "probabilities",
    ]  # fmt: skip
    assert (line["status"], line["language"], line["final"]) == ("identified", "es", True)
    assert set(line["probabilities"]) == {"es", "en", "other"}


def test_plain_output_explains_on_request(run_edgelid, speech_files):
    first, *details = run_edgelid("identify", "--explain", speech_files["en"]).stdout.splitlines()
    assert first.startswith(f"{speech_files['en']}  en ")
    assert any(line.startswith("    words.en: ") and len(line.split()) > 8 for line in details)


def test_every_encoding_gives_the_same_answer(identify, speech, tmp_path):
    encodings = {
        "a.wav": "ALAW", "b.WAV": "PCM_U8", "c.wav": "DOUBLE", "d.wav": "IMA_ADPCM",
        "e.mp3": None, "f.ogg": "OPUS", "g.ogg": "VORBIS", "h.aiff": None, "ñ i.flac": "PCM_24",
    }  # fmt: skip
    for name, subtype in encodings.items():
        soundfile.write(tmp_path / name, speech["es"].samples, speech["es"].rate_hz, subtype)
    assert languages(identify(tmp_path)) == ["es"] * len(encodings)


def test_recorders_formats_agree(run_edgelid, shared):
    result = run_edgelid("identify", "--json", shared / "formats")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert ["big-endian" in line for line in result.stderr.splitlines()] == [True, True]

    def answers(name):
        return {(line["status"], line["language"]) for line in lines if name in line["source"]}

    assert answers("M1F1-") == answers("addf8-") == answers("generated") == {("identified", "en")}
    assert answers("scipy") == {("no_speech", None)}


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
def test_a_file_shorter_than_its_header_says_is_judged_on_what_it_has(
    identify, speech, tmp_path, suffix
):
    path = tmp_path / f"cut.{suffix}"
    soundfile.write(path, np.tile(speech["en"].samples, 3), speech["en"].rate_hz)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    [line] = identify(path)
    assert line["language"] == "en"
    assert 1 < line["end_s"] / speech["en"].duration_s < 2


def test_bad_files_get_a_line_each_and_do_not_stop_the_batch(run_edgelid, speech_files, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "video.m4a").write_bytes(b"not audio at all" * 100)
    (tmp_path / "junk.mp3").write_bytes(bytes(range(200)) * 10)
    (tmp_path / "folder").mkdir()
    soundfile.write(tmp_path / "header.wav", [], 8000)
    soundfile.write(tmp_path / "nan.wav", [0.1, np.nan], 8000, "FLOAT")
    causes = {
        "empty.wav": "is empty",
        "video.m4a": "is not audio",
        "junk.mp3": "is not audio",
        "folder": "holds no audio files",
        "header.wav": "holds no audio",
        "nan.wav": "NaN",
        "absent.wav": "No such file",
        "long" * 80: "too long",
    }
    result = run_edgelid("identify", *(tmp_path / name for name in causes), speech_files["es"])
    for (name, cause), line in zip(causes.items(), result.stderr.splitlines(), strict=True):
        assert name in line
        assert cause in line
    assert "  es " in result.stdout
    assert result.returncode == 1


def test_file_names_cannot_drive_the_terminal(run_edgelid, speech_files, tmp_path):
    shutil.copy(speech_files["es"], tmp_path / "a\x1b]0;\n.flac")
    (tmp_path / "b\x1b]0;.flac").write_text("junk")
    result = run_edgelid("identify", tmp_path)
    assert "\x1b" not in result.stdout + result.stderr
    assert len(result.stdout.splitlines()) == len(result.stderr.splitlines()) == 1


def test_a_folder_is_searched_without_its_hidden_or_other_files(identify, speech_files, tmp_path):
    (tmp_path / ".Trash").mkdir()
    for name in (".Trash/a.flac", "._b.flac", "notes.txt", "c.FLAC"):
        shutil.copy(speech_files["es"], tmp_path / name)
    assert [line["source"] for line in identify(tmp_path)] == [str(tmp_path / "c.FLAC")]


def test_languages_may_be_repeated(identify, speech_files):
    [line] = identify("--languages", "ES", "--languages", "eng", speech_files["es"])
    assert list(line["probabilities"]) == ["es", "en"]


@pytest.mark.parametrize("command", ["identify", "evaluate"])
def test_the_mp3_decoder_keeps_its_doubts_to_itself(run_edgelid, speech, tmp_path, command):
    path = tmp_path / "es" / "cut.mp3"
    path.parent.mkdir()
    soundfile.write(path, speech["es"].samples, speech["es"].rate_hz)
    path.write_bytes(path.read_bytes()[:-2000])
    result = run_edgelid(command, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


def test_segments_gives_a_line_per_transmission(identify, speech, tmp_path):
    gap = np.zeros(2 * 16_000)
    samples = np.concatenate([speech["es"].samples, gap, speech["en"].samples, gap])
    soundfile.write(tmp_path / "both.wav", samples, 16_000)
    soundfile.write(tmp_path / "silence.wav", gap, 16_000)
    spanish, english, nothing = identify("--segments", tmp_path)
    assert languages([spanish, english]) == ["es", "en"]
    assert english["start_s"] == pytest.approx(speech["es"].duration_s + 2, abs=0.4)
    assert (nothing["status"], nothing["probabilities"]) == ("no_speech", {})


def test_channel_picks_one_radio(identify, run_edgelid, speech, tmp_path):
    path = tmp_path / "two.wav"
    soundfile.write(path, np.column_stack([a.samples[:56_000] for a in speech.values()]), 16_000)
    assert languages(identify("--channel", 1, path) + identify("--channel", 2, path)) == [
        "es",
        "en",
    ]
    assert "no channel 3" in run_edgelid("identify", "--channel", 3, path).stderr


def test_headerless_audio_needs_its_format(identify, run_edgelid, speech, tmp_path):
    path = tmp_path / "call.raw"
    soundfile.write(path, speech["es"].resampled(8000).samples, 8000, "ALAW")
    assert languages(identify("--raw", "alaw:8000", path, tmp_path)) == ["es", "es"]
    assert "channels" in run_edgelid("identify", "--raw", "alaw:8000:99999999999", path).stderr
    assert "--raw" in run_edgelid("identify", path).stderr


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
def test_reads_a_pipe(identify, speech, tmp_path, suffix):
    path = tmp_path / f"piped.{suffix}"
    soundfile.write(path, speech["en"].samples, speech["en"].rate_hz)
    assert languages(identify("-", input=path.read_bytes(), text=False)) == ["en"]


def test_piped_audio_has_no_name_that_a_signal_could_leave_behind(tmp_path):
    command = [sys.executable, "-m", "edgelid", "identify", "-"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(bytes(1 << 20))  # more than a pipe holds, so it is being copied
        process.kill()
    assert [path for path in tmp_path.rglob("*") if path.stat().st_size > 1 << 16] == []


def test_a_large_folder_keeps_its_order(identify, speech_files, tmp_path):
    expected = ["es", "en", "en"] * 10
    for number, language in enumerate(expected):
        shutil.copy(speech_files[language], tmp_path / f"{number:02}.flac")
    assert languages(identify(tmp_path)) == expected


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "edgelid", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "identify" in result.stdout
    assert "numpy" not in result.stderr
