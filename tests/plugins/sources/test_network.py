"""The UDP sources, on real loopback sockets."""

import itertools
import socket
import subprocess
from contextlib import ExitStack

import numpy as np
import pytest

from edgelid import EdgelidError
from edgelid.host import PluginHost
from tests import needs
from tests.live.rig import free_port, rtp, send_udp

VOICE = bytes(range(160))
GROUP = "239.255.77.1"
KEEP_ALIVE = {"kind": 123, "squelch": 0}


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def open_source(port):
    with ExitStack() as stack:

        def build(name, **settings):
            source = PluginHost([]).build("source", name, {"address": port, **settings})
            stack.callback(source.close)
            source.open()
            return source

        yield build


def until_quiet(source):
    return list(itertools.takewhile(bool, source.chunks()))


def carrier_lengths(chunks):
    runs = itertools.groupby(chunks, lambda chunk: chunk.carrier)
    return [sum(len(chunk.audio.samples) for chunk in run) for carrier, run in runs if carrier]


@needs.program("ffmpeg")
@pytest.mark.parametrize("codec", ["pcm_alaw", "pcm_mulaw"])
def test_ffmpeg_as_the_sender(open_source, port, engine, speech_files, codec):
    source = open_source("rtp")
    command = ["ffmpeg", "-v", "error", "-i", speech_files["es"], "-ar", "8000", "-c:a", codec]
    url = f"rtp://127.0.0.1:{port}?rtcpport={port}"
    subprocess.run([*command, "-f", "rtp", url], check=True, capture_output=True, timeout=60)
    stream, chunks = engine.stream(8000, provisional=False), []
    for chunk in itertools.takewhile(bool, source.chunks()):
        chunks.append(chunk)
        if finals := stream.feed(chunk.audio.samples, chunk.carrier):
            break
    assert [final.language for final in finals] == ["es"]
    assert not any(chunk.loss for chunk in chunks)


@pytest.mark.parametrize(("follow", "lengths"), [("both", [480, 320, 160]), ("ptt", [320])])
def test_ed137_bits_mark_transmissions_through_loss_and_reordering(
    open_source, port, follow, lengths
):
    source = open_source("rtp", follow=follow)
    send_udp(
        port,
        rtp(0, **KEEP_ALIVE),
        rtp(1, VOICE, squelch=1),
        b"not RTP",
        rtp(4, VOICE, squelch=0, ptt=1),
        rtp(3, VOICE, squelch=1),
        rtp(5, VOICE, squelch=1, ptt=1),
        rtp(6, VOICE, squelch=0),
        rtp(7, VOICE, squelch=1, profile=0x67),
        rtp(8, **KEEP_ALIVE),
    )
    chunks = until_quiet(source)
    assert carrier_lengths(chunks) == lengths
    assert [chunk.loss for chunk in chunks if chunk.loss] == ["packet loss"] * (follow == "both")


def test_a_lost_end_still_ends_the_transmission_and_then_nothing_is_heard(open_source, port):
    chunks = open_source("rtp").chunks()
    send_udp(port, rtp(0, VOICE, squelch=1))
    assert [next(chunks).carrier, next(chunks).carrier, next(chunks)] == [True, False, None]


def test_another_codec_is_named_and_is_not_heard_as_quiet(open_source, port):
    chunks = open_source("rtp").chunks()
    send_udp(port, rtp(0, VOICE, kind=18))
    chunk = next(chunks)
    assert "type 18" in chunk.loss and not len(chunk.audio.samples)


def test_it_binds_to_loopback_and_can_keep_to_one_sender(open_source, port):
    source = open_source("rtp", sender="127.0.0.2")
    assert source._socket.getsockname()[0] == "127.0.0.1"
    send_udp(port, rtp(0, VOICE))
    assert source.receive(0.05) is None
    with pytest.raises(EdgelidError, match="already in use"):
        open_source("airband")


@pytest.mark.parametrize("rate_hz", [8000, 16000])
def test_airband_opens_with_datagrams_and_closes_without(open_source, port, rate_hz):
    chunks = open_source("airband", max_quiet_s=0).chunks()
    datagram = np.full(rate_hz // 8, 0.25, "<f4").tobytes()
    send_udp(port, datagram, datagram)
    heard = [next(chunks) for _ in range(3)]
    assert [(c.carrier, c.audio.rate_hz) for c in heard] == [(True, rate_hz)] * 2 + [
        (False, rate_hz)
    ]
    assert next(chunks) is None


def test_airband_is_trusted_to_be_quiet_only_once_it_was_heard(open_source, port):
    chunks = open_source("airband").chunks()
    assert next(chunks) is None
    send_udp(port, np.ones(1000, "<f4").tobytes())
    assert [next(chunks).carrier for _ in range(3)] == [True, False, False]


def test_continuous_airband_closes_on_zeros_and_is_deaf_when_it_stops(open_source, port):
    source, voice, zeros = open_source("airband"), np.ones(1000, "<f4").tobytes(), bytes(4000)
    send_udp(port, voice, zeros, voice, zeros, zeros, voice, b"\xff" * 4000, *[zeros] * 17)
    chunks = until_quiet(source)
    assert carrier_lengths(chunks) == [4000, 1000]
    assert [chunk.loss for chunk in chunks if chunk.loss] == [
        "a datagram that is not float32 audio"
    ]


def test_timestamps_part_calls_that_arrive_all_at_once(open_source, port):
    source = open_source("rtp", max_quiet_s=0)
    stamps = [0, 160, 5120, 5280, 5440]
    send_udp(port, *(rtp(n, VOICE, squelch=1, timestamp=stamp) for n, stamp in enumerate(stamps)))
    assert carrier_lengths(until_quiet(source)) == [320, 480]


def stereo_datagrams(left, right, rate_hz):
    frames = np.stack([left, right], axis=1).astype("<f4")
    return [part.tobytes() for part in frames.reshape(-1, rate_hz // 8, 2)]


@pytest.mark.parametrize(
    ("rate_hz", "settings"), [(16000, {}), (8000, {}), (8000, {"rate_hz": 8000})]
)
def test_a_stereo_airband_stream_is_mixed(open_source, port, engine, speech, rate_hz, settings):
    chunks, heard = open_source("airband", **settings).chunks(), []
    right = speech["es"].resampled(rate_hz).samples[: 3 * rate_hz]
    for datagram in stereo_datagrams(0 * right, right, rate_hz):
        send_udp(port, datagram)
        heard.append(next(chunks).audio)
    assert sum(audio.duration_s for audio in heard) == 3
    samples = np.concatenate([audio.samples for audio in heard])
    assert engine.identify(samples, heard[0].rate_hz).language == "es"


@pytest.mark.parametrize("rate_hz", [8000, 16000])
def test_each_side_of_a_stereo_airband_stream_has_its_own_squelch(open_source, port, rate_hz):
    source = open_source("airband", channels=2, max_quiet_s=0)
    left, right = np.repeat([[1, 1, 0, 0, 0], [0, 0, 2, 2, 2]], rate_hz // 8, axis=1)
    send_udp(port, *stereo_datagrams(left, right, rate_hz), bytes(4000))
    chunks = until_quiet(source)
    assert [c.carrier for c in chunks if c.channel == 1][:5] == [True, True, True, False, False]
    assert [c.carrier for c in chunks if c.channel == 2][:5] == [False, False, True, True, True]
    assert {c.audio.rate_hz for c in chunks if c.carrier} == {rate_hz}
    assert set(chunks[5].audio.samples) == {2} and "a mono stream" in chunks[10].loss


def test_two_listeners_share_a_multicast_group_on_the_chosen_interface(open_source, port):
    groups = [GROUP, GROUP, "239.255.77.2"]
    sources = [open_source("rtp", address=f"{g}:{port}", interface="127.0.0.1") for g in groups]
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton("127.0.0.1"))
        sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, 0)
        sender.sendto(VOICE, (GROUP, port))
    assert [sources[0].receive(60), sources[1].receive(60)] == [VOICE, VOICE]
    assert sources[2].receive(0) is None


@pytest.mark.parametrize(
    ("host", "interface", "words"),
    [
        (GROUP, "203.0.113.9", f"Cannot join the group {GROUP} on 203.0.113.9: .*`interface`"),
        (GROUP, "eth0", "Write an IPv4 address"),
        ("127.0.0.1", "127.0.0.1", "Only a multicast group"),
        ("203.0.113.9", None, "Choose one of this machine's addresses"),
    ],
)
def test_a_wrong_address_is_blamed_and_not_the_port(open_source, port, host, interface, words):
    with pytest.raises(EdgelidError, match=words):
        open_source("rtp", address=f"{host}:{port}", interface=interface)
