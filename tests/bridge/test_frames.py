import random
import tracemalloc

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid_bridge.frames import Damage, FrameReader, encode_frame
from tests.bridge.wire import MESSAGES, VECTORS, essence, frame_around

GOOD = MESSAGES["final decision"]
FRAMES = [encode_frame(message) for message in MESSAGES.values()]

counts = st.integers(0, 2**32 - 1)
names = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=6)
outcome_keys = {
    "transmission": counts,
    "time_ms": st.integers(0, 2**64 - 1),
    "status": st.sampled_from(["identified", "no_speech", "newer"]),
    "language": st.none() | names,
    "confidence": st.floats(0, 1, width=32),
}
messages = st.fixed_dictionaries(
    {"v": st.just(1), "type": st.sampled_from(["decision", "heartbeat", "newer"]), "seq": counts},
    optional={"channel": names, "final": st.booleans(), "late": st.booleans()} | outcome_keys,
) | st.fixed_dictionaries(
    {"v": st.just(1), "type": st.just("heartbeat"), "boot": counts},
    optional={"last_final": st.none() | st.fixed_dictionaries({}, optional=outcome_keys)},
)
any_values = st.recursive(
    st.none()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | names
    | st.binary(max_size=17).flatmap(lambda b: st.sampled_from([b, msgpack.ExtType(5, b)])),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("vx"), inner),
    max_leaves=4,
)


def test_every_vector_decodes_as_stated(receive):
    received = receive(b"".join(bytes.fromhex(vector["hex"]) for vector in VECTORS))
    for vector, result in zip(VECTORS, received, strict=True):
        assert essence(result) == essence(vector.get("message") or vector["damage"]), vector["name"]


def test_python_encodes_the_vectors_byte_for_byte():
    encoded = {name: encode_frame(message).hex() for name, message in MESSAGES.items()}
    assert encoded == {v["name"]: v["hex"] for v in VECTORS if v["name"] in MESSAGES}


def test_a_message_too_long_for_a_frame_is_not_encoded():
    with pytest.raises(ValueError, match="a frame holds 250"):
        encode_frame(GOOD | {"channel": "x" * 200})


@given(st.lists(messages, max_size=4))
def test_messages_survive_the_round_trip(receive, sent):
    assert essence(receive(b"".join(map(encode_frame, sent)))) == essence(sent)


@given(any_values)
def test_an_unknown_key_may_hold_anything(receive, value):
    packed = msgpack.packb({"v": 1, "newer": value, "type": "fault", "component": "mic"})
    assert essence(receive(frame_around(packed))) == [{"type": "fault", "component": "mic"}]


@given(st.binary(max_size=600))
def test_the_frame_after_any_noise_is_taken(receive, noise):
    *refused, last = receive(noise + encode_frame(GOOD))
    assert essence(last) == essence(GOOD)
    assert set(refused) <= set(Damage)


@given(st.lists(st.sampled_from([*FRAMES, b"x" * 300]) | st.binary()), st.integers(1, 300))
def test_how_the_bytes_are_cut_makes_no_difference(pieces, step):
    data, reader = b"".join(pieces), FrameReader()
    received = [reader.feed(data[at : at + step]) for at in range(0, len(data), step)]
    assert [result for results in received for result in results] == FrameReader().feed(data)


def test_a_line_with_no_delimiter_fills_no_memory():
    reader = FrameReader()
    tracemalloc.start()
    for _ in range(1000):
        reader.feed(b"x" * 4096)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 100_000
    assert reader.feed(encode_frame(GOOD)) == [Damage.TOO_LONG, GOOD]


def damage(frame, chance):
    """Changes what lies between the delimiters, and may take the closing one too."""
    body = frame[1:-1]
    at, length = chance.randrange(len(body)), chance.randint(1, 20)
    head, tail, noise = body[:at], body[at:], chance.randbytes(length)
    other = chance.choice(FRAMES)[1:-1]
    damaged = chance.choice(
        [
            head + bytes([tail[0] ^ 1 << chance.randrange(8)]) + tail[1:],
            head + noise + tail[length:],
            head + noise + tail,
            head + tail[length:],
            head + tail[:length] + tail,
            head + b"\0" + tail[1:],
            head + other[chance.randrange(len(other)) :],
            head + tail[:-1],
        ]
    )
    if any(b"\0" + piece + b"\0" in FRAMES for piece in damaged.split(b"\0")):
        return damage(frame, chance)  # a whole frame came through
    return b"\0" + damaged + chance.choice([b"\0", b""])


def test_100_000_damaged_frames_give_no_wrong_message_and_cost_no_good_one(receive):
    chance = random.Random(0)
    good = [{"v": 1, "type": "hello", "seq": seq} for seq in range(1, 100_001)]
    line = b"".join(damage(chance.choice(FRAMES), chance) + encode_frame(m) for m in good)
    accepted = [result for result in receive(line) if isinstance(result, dict)]
    assert [(m["type"], m["seq"]) for m in accepted] == [(m["type"], m["seq"]) for m in good]


def test_maps_damaged_before_the_crc_was_added_crash_nothing(receive):
    chance = random.Random(1)
    maps = [msgpack.packb(message, use_single_float=True) for message in MESSAGES.values()]
    frames = [frame_around(b"\x81\xa1x" + b"\x91" * 247)]
    for _ in range(10_000):
        packed = bytearray(chance.choice(maps))
        for _ in range(chance.randint(1, 3)):
            packed[chance.randrange(len(packed))] = chance.randrange(256)
        frames.append(frame_around(bytes(packed)))
    *results, last = receive(b"".join(frames) + encode_frame(GOOD))
    assert len(results) == len(frames)
    assert essence(last) == essence(GOOD)
