"""A file is read to its end, or refused. It is never judged on its first part alone."""

import io
import os
import select
import socket
import struct
import subprocess

import av
import numpy as np
import pytest
import soundfile

from edgelid import EdgelidError
from edgelid.audio.container import Track
from edgelid.audio.files import find_audio_files, read_audio, read_blocks
from edgelid.audio.raw_format import RAW_ENCODINGS, RawFormat
from tests import needs

RATE_HZ = 16_000
CODECS = {
    "wav": "pcm_alaw", "aiff": "pcm_s16be", "flac": "flac", "mp3": "libmp3lame", "m4a": "aac",
    "aac": "aac", "opus": "libopus", "webm": "libopus",
}  # fmt: skip


def encoded(container, seconds=4, rate_hz=RATE_HZ):
    noise = np.random.default_rng(seconds).uniform(-0.5, 0.5, seconds * rate_hz)
    soundfile.write(file := io.BytesIO(), noise, rate_hz, format=container)
    return file.getvalue()


def with_a_hole(content):
    return content[: len(content) // 4] + bytes(3000) + content[len(content) // 4 :]


def unfinished_wav(stated_bytes, seconds=4):
    """As a recorder leaves it when the power fails."""
    content = bytearray(encoded("WAV", seconds))
    content[4:8] = struct.pack("<I", 36 + stated_bytes)
    content[40:44] = struct.pack("<I", stated_bytes)
    return bytes(content)


def transcoded(folder, suffix, seconds):
    """A sweep, so that no two stretches are alike."""
    times_s = np.arange(seconds * 8000) / 8000
    sweep = 0.5 * np.sin(2 * np.pi * (300 + 10 * times_s) * times_s, dtype=np.float32)
    frame = av.AudioFrame.from_ndarray(sweep[None], "flt", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    with av.open(path := folder / f"12:30 %d.{suffix}", "w") as file:
        stream = file.add_stream(CODECS[suffix], 8000, layout="mono", bit_rate=12_200)
        file.mux(stream.encode(frame) + stream.encode())
    return path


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


@pytest.mark.parametrize(
    ("make", "duration_s"),
    [
        (lambda: encoded("OGG") + encoded("OGG", 3), 7),
        (lambda: encoded("WAV") + encoded("WAV", 3), 7),
        (lambda: encoded("FLAC") + encoded("FLAC", 3), 7),
        (lambda: with_a_hole(encoded("FLAC")), 4),
        (lambda: unfinished_wav(0), 4),
        (lambda: unfinished_wav(RATE_HZ), 4),
    ],
    ids=["joined Ogg", "joined WAV", "joined FLAC", "damaged FLAC", "no length", "stale length"],
)
def test_other_formats_are_read_to_their_end(tmp_path, make, duration_s):
    (tmp_path / "a").write_bytes(make())
    assert read_audio(tmp_path / "a").duration_s == pytest.approx(duration_s, abs=0.6)


def test_unlike_files_joined_are_refused(tmp_path):
    (tmp_path / "a").write_bytes(encoded("OGG") + transcoded(tmp_path, "opus", 30).read_bytes())
    with pytest.raises(EdgelidError, match="unlike files joined"):
        read_audio(tmp_path / "a")


def test_amr_keeps_the_pauses_in_which_a_phone_sent_nothing(tmp_path):
    speech, comfort_noise, no_data = b"\x3c" + bytes(range(31)), b"\x44" + bytes(5), b"\x7c"
    frames = speech * 50 + (comfort_noise + no_data * 9) * 10 + speech * 50
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + frames)
    assert read_audio(tmp_path / "a.amr").duration_s == 4


def test_tags_after_a_wav_are_not_heard(tmp_path):
    tags = b"LIST" + struct.pack("<I", 9000) + "INFOAño".encode("cp1252").ljust(9000, b"x")
    (tmp_path / "a.wav").write_bytes(encoded("WAV") + tags)
    assert read_audio(tmp_path / "a.wav").duration_s == 4


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32"])
def test_a_big_endian_wav_is_not_heard_as_noise(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", samples := np.linspace(-0.5, 0.5), 8000, subtype, "BIG")
    assert read_audio(tmp_path / "a.wav").samples == pytest.approx(samples, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "coding", "remedy"),
    [
        ("a.wav", {"subtype": "G721_32"}, "sndfile-convert"),
        ("a.wav", {"subtype": "NMS_ADPCM_32"}, "sndfile-convert"),
        ("a.ul", {"subtype": "ULAW", "format": "RAW"}, "--raw"),
    ],
)
def test_what_would_be_misheard_is_refused(tmp_path, name, coding, remedy):
    soundfile.write(tmp_path / name, np.linspace(-0.5, 0.5, 8000), 8000, **coding)
    with pytest.raises(EdgelidError, match=remedy):
        read_audio(tmp_path / name)


@pytest.mark.parametrize("encoding", RAW_ENCODINGS)
def test_headerless_audio_is_read_as_stated(tmp_path, encoding):
    frames = np.random.default_rng(0).uniform(-0.5, 0.5, (100, 3))
    soundfile.write(tmp_path / "a.raw", frames, 11_025, RAW_ENCODINGS[encoding], "LITTLE")
    [block] = read_blocks(tmp_path / "a.raw", 2, RawFormat(encoding, 11_025, 3))
    assert (block.rate_hz, block.samples) == (11_025, pytest.approx(frames[:, 1], abs=0.02))


def test_recorders_files_give_the_samples_that_libsndfile_finds(shared):
    refused = []
    for path in find_audio_files(shared / "formats"):
        expected = soundfile.read(path, always_2d=True)[0][:, 0]
        try:
            samples = np.concatenate([block.samples for block in read_blocks(path, 1)])
        except EdgelidError as error:
            refused.append("big-endian" in str(error))
            continue
        assert len(expected) - len(samples) in (0, 320), path  # GSM's last block is padding
        assert np.abs(samples - expected[: len(samples)]).max() < 0.01, path
    assert refused == [True, True]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nb.mp3\n#EXT-X-ENDLIST\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{url}\n#EXT-X-ENDLIST\n"),
        ("a.wav", "ffconcat version 1.0\nfile b.mp3\n"),
    ],
)
def test_a_playlist_opens_nothing(tmp_path, name, text):
    (tmp_path / "b.mp3").write_bytes(encoded("MP3"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/b.mp3"
        (tmp_path / name).write_text(text.format(url=url))
        with pytest.raises(EdgelidError, match="is not audio"):
            read_audio(tmp_path / name)
        assert select.select([server], [], [], 0)[0] == []


@pytest.fixture(scope="module", params=[*CODECS, "joined.mp3", "unfinished.wav"])
def recording(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    if request.param in CODECS:
        return transcoded(folder, request.param, 60)
    joined = with_a_hole(encoded("MP3", 20)) + encoded("MP3", 40)
    (path := folder / request.param).write_bytes(
        joined if request.param == "joined.mp3" else unfinished_wav(RATE_HZ, 60)
    )
    return path


def test_a_span_is_that_part_of_the_whole_and_costs_no_pass_from_the_start(recording, monkeypatch):
    whole, decoded = read_audio(recording), []
    assert whole.duration_s == pytest.approx(60, abs=0.6)
    decode = Track.decode
    monkeypatch.setattr(Track, "decode", lambda *both: decoded.append(1) or decode(*both))
    costs = []
    for start_s in (57.25, 0, 1.5, 33.125, 12, 55.5):
        decoded.clear()
        span = read_audio(recording, start_s, start_s + 1.5).samples
        expected = whole.samples[round(start_s * whole.rate_hz) :][: round(1.5 * whole.rate_hz)]
        assert len(span) == len(expected)
        assert np.corrcoef(span, expected)[0, 1] > 0.9
        costs.append(len(decoded))
    assert costs[-1] < costs[0] / 4 or costs[0] < 30


def test_a_span_may_end_after_the_file_but_not_start_there(recording):
    assert read_audio(recording, 58, 99).duration_s == pytest.approx(2, abs=0.6)
    with pytest.raises(EdgelidError, match="no audio from 70 s on"):
        read_audio(recording, 70, 71)


def test_damage_anywhere_gives_audio_or_one_line(recording, tmp_path):
    rng, content = np.random.default_rng(0), recording.read_bytes()[:20_000]
    for _ in range(20):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(rng.choice([64, 1000, len(content)]), size=4)] = rng.integers(256)
        (path := tmp_path / recording.name).write_bytes(damaged.tobytes())
        try:
            assert np.isfinite(read_audio(path).samples).all()
        except EdgelidError as error:
            assert str(path) in str(error) and "\n" not in str(error)


def test_a_search_follows_links_once_and_passes_over_pipes(tmp_path):
    for name in ("day/a.MP4", "day/tower/b.wav", "archive/c.3gp", "beside/d.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for name, target in {"old": "../archive", "again": "tower", "up": "..", "here": "."}.items():
        (tmp_path / "day" / name).symlink_to(target)
    (tmp_path / "archive/back").symlink_to("../day")
    os.mkfifo(tmp_path / "day/live.wav")
    found = [str(path.relative_to(tmp_path)) for path in find_audio_files(tmp_path / "day")]
    assert found == ["day/a.MP4", "day/old/c.3gp", "day/tower/b.wav"]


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
