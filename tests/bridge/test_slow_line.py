"""The serial sink behind the queue and the thread that `listen` gives it."""

import itertools
import time

import pytest

from edgelid.api import Started
from edgelid.live.faults import Faults
from edgelid.live.outbox import Outbox
from edgelid.live.sink_worker import SinkWorker
from tests.bridge.console import PATIENCE_S, heartbeat, report

CHANNELS = ("tower", "ground", "approach", "delivery")


@pytest.fixture
def start_worker(console, serial_sink, cleanup):
    def start(baud):
        faults = Faults(lambda fault: worker.post(fault))
        sink, hello = serial_sink(console.port, baud=baud), Started(CHANNELS, ("es", "en"))
        worker = SinkWorker("serial", sink, Outbox(100, live=True), hello, faults, must_open=True)
        worker.start()
        cleanup(worker.join, PATIENCE_S)
        cleanup(worker.stopping.set)
        return worker, faults

    return start


def test_four_busy_channels_at_9600_baud_lose_only_provisionals(console, start_worker):
    start_s = time.monotonic()
    worker, _ = start_worker(9600)
    numbers, finals = itertools.count(1), []
    worker.post(heartbeat(CHANNELS))
    # Provisionals offer four times the line: one from each channel for each frame that it takes.
    for _ in range(3):
        talking = [(next(numbers), channel) for channel in CHANNELS]
        for final in [False] * 10 + [True]:
            sent = len(console.of_type("decision"))
            for transmission, channel in talking:
                worker.post(report(transmission, channel, final))
            console.wait_for("decision", sent + 1)
        finals += talking
    console.wait_for("heartbeat", len(CHANNELS))
    worker.outbox.close()
    worker.join(PATIENCE_S)
    elapsed_s = time.monotonic() - start_s
    console.wait_until(lambda: sum(m["final"] for m in console.of_type("decision")) == len(finals))

    decisions = console.of_type("decision")
    assert [(m["transmission"], m["channel"]) for m in decisions if m["final"]] == finals
    assert (worker.outbox.dropped, worker.outbox.shed > 30) == (0, True)
    assert console.bytes_received <= 960 * elapsed_s  # a pty itself would take any amount
    assert [m["seq"] for m in console.messages] == list(range(len(console.messages)))
    for place, decision in enumerate(decisions):
        finals_before = sum(m["final"] for m in decisions[:place])
        finals_due = (decision["transmission"] - 1) // len(CHANNELS) * len(CHANNELS)
        assert finals_before >= finals_due, "a provisional overtook a final"


def test_a_final_outlasts_a_console_that_stops_reading(console, start_worker):
    worker, faults = start_worker(115200)
    console.wait_for("hello")
    console.refuse_bytes()
    worker.post(report(1))
    console.wait_until(lambda: faults.active())
    console.refuse_bytes(False)

    [decision] = console.wait_for("decision")
    begun, ended = console.wait_for("fault", 2)
    assert (decision["transmission"], decision["late"]) == (1, True)
    assert "has stopped reading" in begun["message"]
    assert (begun["cleared"], ended["cleared"]) == (False, True)
    assert len({m["boot"] for m in console.messages}) == 1
    assert console.messages[1]["seq"] > 1  # the console can see that it missed something
