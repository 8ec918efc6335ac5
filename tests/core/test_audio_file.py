"""A file is read to its end, or refused. It is never judged on its first part alone."""

import io
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edgelid import EdgelidError
from edgelid.audio.files import read_audio
from tests import needs

RATE_HZ = 16_000


def encoded(container, seconds=4, rate_hz=RATE_HZ):
    noise = np.random.default_rng(seconds).uniform(-0.5, 0.5, seconds * rate_hz)
    soundfile.write(file := io.BytesIO(), noise, rate_hz, format=container)
    return file.getvalue()


def with_a_hole(content):
    return content[: len(content) // 4] + bytes(3000) + content[len(content) // 4 :]


def unfinished_wav():
    """As a recorder leaves it when the power fails."""
    content = encoded("WAV")
    return content[:4] + struct.pack("<I", 36) + content[8:40] + bytes(4) + content[44:]


@pytest.mark.parametrize(
    ("make", "duration_s"),
    [
        (lambda: encoded("MP3") + encoded("MP3", 3), 7),
        (lambda: encoded("MP3") + encoded("MP3", 3, 44_100), 7),
        (lambda: encoded("MP3") + np.random.default_rng(0).bytes(300_000) + encoded("MP3", 3), 7),
        (lambda: with_a_hole(encoded("MP3")), 4),
        (lambda: encoded("MP3")[500:], 4),
        (lambda: encoded("MP3") + b"\xff" * 100_000, 4),
    ],
    ids=["joined", "two rates", "around junk", "damaged", "from mid-frame", "on erased flash"],
)
def test_an_mp3_is_read_to_its_end(tmp_path, make, duration_s):
    (tmp_path / "a.mp3").write_bytes(make())
    audio = read_audio(tmp_path / "a.mp3")
    assert (audio.rate_hz, audio.duration_s) == (RATE_HZ, pytest.approx(duration_s, abs=0.5))


@needs.program("ffmpeg")
def test_a_streamed_mp3_is_read_past_the_length_that_its_first_frame_suggests(tmp_path):
    command = ["ffmpeg", "-i", "-", "-af", "apad=pad_dur=20", "-q:a", "2", "-f", "mp3", "-"]
    streamed = subprocess.run(command, input=encoded("WAV"), capture_output=True, check=True)
    (tmp_path / "a.mp3").write_bytes(streamed.stdout)
    assert soundfile.info(tmp_path / "a.mp3").duration < 20
    assert read_audio(tmp_path / "a.mp3").duration_s == pytest.approx(24, abs=1)


@needs.program("ffmpeg")
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("joined.ogg", lambda: encoded("OGG") + encoded("OGG", 3)),
        ("damaged.flac", lambda: with_a_hole(encoded("FLAC"))),
        ("12:30 it's unfinished.wav", unfinished_wav),
    ],
)
def test_what_cannot_be_read_to_its_end_gets_a_command_that_mends_it(
    tmp_path, monkeypatch, name, make
):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(make())
    with pytest.raises(EdgelidError, match="damaged, unfinished or several") as error:
        read_audio(Path(name))
    command = re.search("`(.*)`", str(error.value))[1]
    subprocess.run(command, shell=True, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    assert read_audio(Path("converted.wav")).duration_s > 3.5


@pytest.mark.parametrize("container", ["FLAC", "OGG", "WAV"])
@pytest.mark.parametrize("tail", [b"TAG" + b"x" * 125, bytes(50_000)], ids=["a tag", "padding"])
def test_a_tail_that_is_not_audio_is_no_fault(tmp_path, container, tail):
    (tmp_path / "a").write_bytes(encoded(container) + tail)
    assert read_audio(tmp_path / "a").duration_s == 4


def test_a_header_with_absurd_channels_is_refused(tmp_path):
    content = encoded("WAV")
    (tmp_path / "a.wav").write_bytes(
        content[:22] + struct.pack("<HI", 1024, 384_000) + content[28:]
    )
    with pytest.raises(EdgelidError, match="1024 channels"):
        read_audio(tmp_path / "a.wav")
