import struct
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from edgelid_plugins.sources.rtp_order import Reorderer
from edgelid_plugins.sources.rtp_packet import parse_packet
from tests import needs
from tests.live.rig import rtp


@settings(max_examples=300)
@given(st.binary(max_size=40), st.integers(0x80, 0xBF))
def test_any_bytes_give_a_packet_or_none(data, first):
    data = bytes([first]) + data
    packet = parse_packet(data)
    assert packet is None or (packet.payload in data and len(packet.payload) <= len(data) - 12)


@given(
    sequence=st.integers(0, 65535),
    payload=st.binary(max_size=200),
    sources=st.integers(0, 15),
    words=st.integers(1, 4),
    padding=st.integers(0, 9),
    profile=st.sampled_from([0x0067, 0x0167, 0xBEDE]),
)
def test_optional_parts_never_leak_into_the_audio(
    sequence, payload, sources, words, padding, profile
):
    first = 0x90 | sources | (0x20 if padding else 0)
    header = struct.pack(">BBHII", first, 0x88, sequence, 0, 7) + b"\xff" * 4 * sources
    header += struct.pack(">HH", profile, words) + b"\x10".ljust(4 * words, b"\xff")
    packet = parse_packet(header + payload + bytes([padding]) * padding)
    assert (packet.sequence, packet.payload_type, packet.payload) == (sequence, 8, payload)
    assert packet.signals == (None if profile == 0xBEDE else {"squelch"})
    if not padding:
        assert all(parse_packet(header[:cut]) is None for cut in range(len(header)))


@needs.program("tshark")
def test_wireshark_reads_the_ed137_bits_the_same_way(tmp_path):
    cases = [
        (profile, squelch, ptt)
        for profile in (0x67, 0x167)
        for squelch in (0, 1)
        for ptt in (0, 1, 4)
    ]
    packets = [rtp(1, b"\xd5" * 160, 8, squelch, ptt, profile) for profile, squelch, ptt in cases]
    capture = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 228)  # raw IPv4
    for packet in packets:
        frame = (
            struct.pack(
                ">BxH4xBB2x8sHHH2x",
                0x45,
                28 + len(packet),
                64,
                17,
                b"\x7f\0\0\1" * 2,
                5004,
                5004,
                8 + len(packet),
            )
            + packet
        )
        capture += struct.pack("<8xII", len(frame), len(frame)) + frame
    (tmp_path / "a.pcap").write_bytes(capture)
    fields = [
        f"-ertp.ext.ed137{version}.{name}" for name in ("squ", "ptt_type") for version in ("", "a")
    ]
    command = [
        "tshark",
        "-n",
        "-r",
        tmp_path / "a.pcap",
        "-dudp.port==5004,rtp",
        "-Tfields",
        *fields,
    ]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for line, packet, (_, squelch, ptt) in zip(lines, packets, cases, strict=True):
        assert [int(value) for value in line.split()] == [squelch, ptt]
        assert parse_packet(packet).signals == {
            n for n, on in [("squelch", squelch), ("ptt", ptt)] if on
        }


def in_order(packets, interval_s=0.02):
    order, released = Reorderer(), []
    for tick, packet in enumerate([*packets, *[None] * 200]):
        if packet:
            order.add(parse_packet(packet), 100 + tick * interval_s)
        released += [(lost, each.sequence) for lost, each in order.release(100 + tick * interval_s)]
    return released


@given(st.sampled_from([0, 65500]), st.lists(st.sampled_from("..slD"), max_size=40))
def test_swaps_and_duplicates_are_undone_and_losses_counted(first, fates):
    numbers = [first]
    for pair, fate in enumerate(fates):
        a, b = first + 2 * pair + 1, first + 2 * pair + 2
        numbers += {".": [a, b], "s": [b, a], "l": [b], "D": [a, b, a]}[fate]
    released = in_order(map(rtp, numbers))
    assert [sequence for _, sequence in released] == [n % 65536 for n in sorted(set(numbers))]
    assert sum(lost for lost, _ in released) == fates.count("l")


def test_a_sender_that_restarts_is_followed_without_loss():
    assert in_order([rtp(5), rtp(9000), rtp(9001)]) == [(0, 5), (0, 9000), (0, 9001)]
    assert in_order([rtp(5), rtp(2, ssrc=2), rtp(3, ssrc=2)]) == [(0, 5), (0, 2), (0, 3)]
    assert in_order([rtp(5), *[None] * 50, rtp(0)]) == [(0, 5), (0, 0)]


def test_a_second_sender_is_not_mixed_in():
    assert in_order([rtp(1), rtp(70, ssrc=2), rtp(2), rtp(71, ssrc=2), rtp(3)]) == [
        (0, 1),
        (0, 2),
        (0, 3),
    ]
