import random
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from edgelid.api import Decision, EdgelidError, Fault, Level, Report, Started, Status
from edgelid_bridge.frames import FrameReader, encode_frame
from edgelid_bridge.messages import STATUS_REQUEST
from edgelid_plugins.sinks import serial
from edgelid_plugins.sinks.serial_messages import ConsoleMessages
from tests.bridge.console import heartbeat, report

STARTED = Started(("tower", "ground"), ("es", "en"))
OUTCOME = {
    "transmission": 7,
    "time_ms": 1798761600250,
    "status": "identified",
    "language": "es",
    "confidence": 0.75,
}


@pytest.fixture
def sink(console, serial_sink):
    sink = serial_sink(console.port)
    sink.open()
    sink.send(STARTED)
    return sink


def test_events_arrive_as_numbered_messages(console, sink):
    sink.send(Level("tower", -20.0))
    sink.send(report(7, "ground", late=True))
    sink.send(Fault("mic", "It has gone.\nPlug it in."))
    console.wait_for("fault")
    bodies = [
        {"type": "hello", "channel_count": 2, "language_count": 2, "languages": ["es", "en"]},
        {"type": "decision", "channel": "ground", "index": 2, "final": True, "late": True}
        | OUTCOME,
        {"type": "fault", "component": "mic", "message": "It has gone. Plug it in."}
        | {"cleared": False},
    ]
    boot = console.messages[0]["boot"]
    assert console.messages == [{"v": 1, "boot": boot, "seq": n} | b for n, b in enumerate(bodies)]


def test_heartbeats_repeat_each_channels_newest_final(console, sink):
    for event in (report(7), report(3, late=True), report(9, final=False)):
        sink.send(event)
    sink.send(heartbeat(STARTED.channels, "deaf", lost=2))
    beats = console.wait_for("heartbeat", 2, sink.poll)
    assert [(m["channel"], m["state"], m["dropped"], m["last_final"]) for m in beats] == [
        ("tower", "deaf", 2, OUTCOME),
        ("ground", "deaf", 2, None),
    ]


def test_a_status_request_is_answered_once_in_full(console, sink):
    for fault in (Fault("mic", "gone"), Fault("log", "full"), Fault("log", "", cleared=True)):
        sink.send(fault)
    console.send(random.Random(0).randbytes(500) + 3 * encode_frame(STATUS_REQUEST))
    console.wait_for("heartbeat", 2, sink.poll)
    hello, fault, *beats = console.messages[4:]
    assert (hello["type"], fault["component"]) == ("hello", "mic")
    assert [(m["index"], m["state"], m["faults"]) for m in beats] == [
        (1, "unknown", 1),
        (2, "unknown", 1),
    ]


def test_a_line_that_echoes_asks_for_nothing(console, sink):
    console.send(encode_frame(console.wait_for("hello")[0]))
    console.wait_until(console.has_unread_bytes)
    console.wait_until(lambda: not console.has_unread_bytes(), sink.poll)
    sink.poll()
    sink.send(report(1))
    assert console.wait_for("decision")[0]["seq"] == 1


def test_a_final_does_not_wait_behind_64_heartbeats_and_each_gets_its_turn(console, serial_sink):
    channels = [f"{'approach ' * 10}{number}" for number in range(64)]
    sink = serial_sink(console.port, baud=921600)
    sink.open()
    sink.send(Started(tuple(channels), ("es", "en")))
    sink.send(heartbeat(channels))
    sink.send(report(1, channels[-1]))
    beats = console.wait_for("heartbeat", 64, lambda: sink.send(heartbeat(channels)))
    assert [(m["seq"], m["index"]) for m in console.of_type("decision")] == [(2, 64)]
    assert [m["index"] for m in beats[:64]] == list(range(1, 65))


@given(st.text(st.characters(), max_size=300), st.integers(1, 200))
@example("x" * 300, 200)
@example("ñ" * 300, 16)
def test_every_message_fits_a_frame_whatever_the_names(name, language_count):
    most = 2**32 - 1
    messages = ConsoleMessages()
    channels = (*map(str, range(-300, 0)), name)
    decision = Decision(0, 1, True, Status.OTHER_LANGUAGE, name, 1.0000001)
    sent = [
        messages.hello(Started(channels, (name,) * language_count)),
        messages.decision(Report(name, most, 1e12, decision)),
        messages.fault(Fault(name, name)),
    ]
    messages.queue_heartbeats(heartbeat([name], "unknown", lost=most))
    sent.append(list(iter(messages.next_queued, None))[-1])
    for message in sent:
        message |= {"v": 1, "boot": most, "seq": most}
        assert FrameReader().feed(encode_frame(message)) == [message]


def test_numbering_carries_on_when_the_adapter_is_plugged_in_again(plug_in, serial_sink, tmp_path):
    first, second, name = plug_in(), plug_in(), tmp_path / "usb-adapter"
    name.symlink_to(first.port)
    sink = serial_sink(name)
    sink.open()
    sink.send(STARTED)
    [before] = first.wait_for("hello")

    first.unplug()
    name.unlink()
    with pytest.raises(EdgelidError, match="has gone away"):
        sink.send(report(1))
    sink.close()
    with pytest.raises(EdgelidError, match="does not exist"):
        sink.open()
    sink.close()

    name.symlink_to(second.port)
    sink.open()
    sink.send(STARTED)
    [after] = second.wait_for("hello")
    assert (after["boot"], after["seq"]) == (before["boot"], 2)


def test_each_start_has_a_new_boot_id(console, sink, serial_sink):
    sink.close()
    again = serial_sink(console.port)
    again.open()
    again.send(STARTED)
    first, second = console.wait_for("hello", 2)
    assert first["boot"] != second["boot"]


def test_a_console_that_stops_reading_is_a_fault(plug_in, serial_sink):
    sink = serial_sink(plug_in(reading=False).port, baud=4_000_000)
    sink.open()
    with pytest.raises(EdgelidError, match="has stopped reading"):
        for transmission in range(10_000):
            sink.send(report(transmission))


def test_closing_loses_nothing_that_the_console_has_yet_to_read(plug_in, serial_sink):
    console = plug_in(reading=False)
    sink = serial_sink(console.port)
    sink.open()
    for transmission in range(5):
        sink.send(report(transmission))
    sink.close()
    console.start_reading()
    assert [m["transmission"] for m in console.wait_for("decision", 5)] == list(range(5))


def test_devices_prefers_the_name_that_survives_a_replug(monkeypatch, tmp_path):
    class Found(SimpleNamespace):
        def __lt__(self, other):
            return self.name < other.name

    adapter, stable_name = tmp_path / "ttyUSB0", tmp_path / "by-id" / "usb-FTDI_A1-if00-port0"
    stable_name.parent.mkdir()
    stable_name.symlink_to(adapter)
    found = [
        Found(device=str(adapter.resolve()), name="ttyUSB0", product="FT232R"),
        Found(device="/dev/ttyS0", name="ttyS0", product=None),
    ]
    monkeypatch.setattr(serial, "_STABLE_NAMES", stable_name.parent)
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: found)
    assert serial.SerialSink.devices() == {"/dev/ttyS0": "ttyS0", str(stable_name): "FT232R"}
