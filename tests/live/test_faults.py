"""Each fault is reported and recovered from, while everything else goes on."""

import json
import threading
import time

import numpy as np
import pytest

from edgelid import api
from edgelid.live import deafness, engine_worker, sink_worker
from tests.live.rig import PATIENCE_S, wait_until


def finals_at(console, count):
    def finals():
        return [each for each in console.of_type("decision") if each["final"]]

    console.wait_until(lambda: len(finals()) >= count)
    return [(each["transmission"], each["late"]) for each in finals()]


def flaky_sink(should_fail, received):
    class Flaky(api.Sink):
        def send(self, event):
            if error := should_fail(event):
                raise error
            received.append(event)

    return Flaky


def numbers(events):
    return [event.transmission for event in events if isinstance(event, api.Report)]


def test_a_serial_adapter_that_is_absent_then_unplugged(rig, plug_in, word, tmp_path):
    port = tmp_path / "adapter"
    running = rig().start(sinks=[f"serial:{port}"])
    for number in (1, 2):
        running.fault("sink serial")
        running.transmit(word)
        running.finals(1)
        console = plug_in()
        port.symlink_to(console.port)
        assert finals_at(console, 1) == [(number, True)]
        assert console.messages[0]["type"] == "hello"
        running.fault("sink serial", cleared=True)
        running.events.clear()
        port.unlink()
        console.unplug()


def test_a_console_that_stops_reading(rig, plug_in, word):
    console = plug_in()
    running = rig().start(sinks=[f"serial:{console.port}"])
    console.wait_for("hello")
    console.refuse_bytes()
    for _ in range(3):
        running.transmit(word)
    running.finals(3)
    assert "stopped reading" in running.fault("sink serial").message
    console.refuse_bytes(False)
    assert finals_at(console, 3) == [(1, True), (2, True), (3, True)]


def test_a_full_disk(rig, word, tmp_path):
    log = tmp_path / "log.jsonl"
    log.symlink_to("/dev/full")
    running = rig().start(sinks=[f"jsonl:{log}"])
    running.transmit(word)
    running.transmit(word)
    assert "No space left" in running.fault("sink jsonl").message
    running.finals(2)
    running.heartbeat()
    assert not any(fault.cleared and "jsonl" in fault.component for fault in running.logged)
    log.unlink()
    running.fault("sink jsonl", cleared=True)
    assert running.stop() is None
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    finals = [(e["transmission"], e["late"]) for e in lines if e.get("final")]
    assert finals == [(1, True), (2, True)]
    assert [e["cleared"] for e in lines if e.get("component") == "sink jsonl"] == [False, True]


def test_a_long_outage_drops_the_oldest_finals_and_counts_them(rig, word):
    outage, received = [OSError("unplugged")], []
    flaky = flaky_sink(lambda _: outage and outage[0], received)
    running = rig(flaky=flaky).start(sinks=["flaky"], queued_finals=3)
    for count in range(1, 9):
        running.transmit(word)
        running.finals(count)
    running.fault("sink flaky queue")
    running.heartbeat()
    outage.clear()
    wait_until(lambda: len(numbers(received)) == 3)
    assert numbers(received) == [6, 7, 8]
    assert running.fault("sink flaky queue", cleared=True)
    assert "sink flaky: 5" in str(running.stop())
    assert [each for each in received if isinstance(each, api.Heartbeat)][-1].dropped == 5


def test_a_final_that_always_trips_a_sink_does_not_block_the_rest(rig, word):
    received = []
    flaky = flaky_sink(lambda event: numbers([event]) == [1] and KeyError("bug"), received)
    running = rig(flaky=flaky).start(sinks=["flaky"])
    running.transmit(word)
    running.transmit(word)
    assert wait_until(lambda: numbers(received)) == [2]
    assert "KeyError" in running.fault("sink flaky").message
    running.fault("sink flaky queue")


def test_a_file_waits_for_a_slow_sink_and_loses_nothing(rig, word):
    class Tape(api.Source):
        live = False

        def chunks(self):
            for carrier in [True, False] * 20:
                yield api.Chunk(api.Audio(np.tile(word, 2), 8000), carrier=carrier)

    received, may_go_on = [], threading.Event()
    slow = flaky_sink(lambda event: not may_go_on.wait(PATIENCE_S) and TimeoutError(), received)
    running = rig(tape=Tape, slow=slow).start(["tape"], ["slow"], queued_finals=2)
    wait_until(lambda: len(numbers(running.events)) > 2)  # more than the slow sink's queue holds
    may_go_on.set()
    assert running.join() is None
    assert numbers(received) == sorted(3 * list(range(1, 21)))  # two provisionals and a final each


def test_a_pipe_in_real_time_does_not_wait_for_a_blocked_sink(rig, word, cleanup):
    class Receiver(api.Source):
        finite = True

        def chunks(self):
            for carrier in [True, False] * 5:
                yield api.Chunk(api.Audio(word, 8000), carrier=carrier)

    release = threading.Event()
    blocked = flaky_sink(lambda _: release.wait() and None, [])
    running = rig(receiver=Receiver, blocked=blocked)
    cleanup(release.set)
    running.start(["receiver"], ["blocked"], queued_finals=2, hang_s=1000).finals(5)
    running.fault("sink blocked queue")


def test_a_file_does_not_wait_for_ever_for_a_dead_sink(rig, speech_files, monkeypatch):
    monkeypatch.setattr(sink_worker, "PATIENCE_S", 0.2)
    running = rig().start([f"file:{speech_files['es']}"], ["jsonl:/dev/full"], queued_finals=1)
    assert "never reached sink jsonl: 1" in str(running.join())
    running.finals(1)


def test_a_source_that_raises_finishes_its_transmission_and_is_reopened(rig, word):
    class Crashing(api.Source):
        def chunks(self):
            yield api.Chunk(api.Audio(word, 8000), carrier=True, loss="input overflow")
            raise ZeroDivisionError

    running = rig(crashing=Crashing).start(["crashing"])
    assert [each.decision.start_s for each in running.finals(2)[:2]] == [0, 0.5]
    assert "ZeroDivisionError" in running.fault("source crashing").message
    assert "input overflow" in running.fault("channel crashing audio").message


def test_a_stage_that_raises_costs_one_uncertain_final(rig, word, monkeypatch):
    running = rig().start()
    with monkeypatch.context() as patch:
        patch.setattr(running.setup.model.stages["classifier"], "run", lambda *scores: 1 / 0)
        running.transmit(np.tile(word, 30))
        assert running.finals(1)[0].decision.status == "uncertain"
    assert "ZeroDivisionError" in running.fault("channel radio engine").message
    running.transmit(np.tile(word, 4))
    assert running.finals(2)[1].decision.probabilities
    running.fault("channel radio engine", cleared=True)
    assert numbers(running.finals()) == [1, 2]


def test_samples_that_are_not_numbers_end_only_that_transmission(rig, word):
    running = rig().start()
    running.transmit(word, end=False)
    running.transmit(word * np.nan)
    running.transmit(word)
    assert [each.decision.start_s for each in running.finals(2)] == pytest.approx([0, 1.01])
    assert "NaN" in running.fault("channel radio engine").message


@pytest.mark.parametrize("part", ["engine", "source stuck"])
def test_a_hang_is_reported_to_the_sinks_and_ends_the_run(rig, word, monkeypatch, cleanup, part):
    release = threading.Event()
    cleanup(release.set)

    class Stuck(api.Source):
        def chunks(self):
            yield release.wait() and None

    running = rig(stuck=Stuck).start(["radio" if part == "engine" else "stuck"], hang_s=1)
    monkeypatch.setattr(running.setup.model.stages["mel"], "start", release.wait)
    running.transmit(word)
    assert f"{part} hung" in str(running.join())
    assert running.fault(part) and running.listener.is_stuck


def test_a_clock_step_is_reported_and_moves_only_the_wall_time(rig, word, monkeypatch):
    running, real_time = rig().start(), time.time
    running.transmit(word)
    running.finals(1)
    monkeypatch.setattr(time, "time", lambda: real_time() - 3600)
    assert "-3600" in running.fault("clock").message
    running.transmit(word)
    before, after = running.finals(2)
    assert 3500 < before.unix_time_s - after.unix_time_s <= 3600
    assert (after.transmission, after.decision.start_s) == (2, pytest.approx(0.51))
    assert running.heartbeat().channels[0].last_final == after


def test_one_deaf_channel_ends_its_transmission_and_spares_the_other(rig, word, monkeypatch):
    monkeypatch.setattr(deafness, "DEAF_AFTER_S", 1.0)
    running = rig().start([{"plugin": "radio", "channels": [{"name": "a"}, {"name": "b"}]}])
    running.transmit(word, channel=1, end=False)

    def keep_b_talking():
        running.transmit(word[:8], channel=2, end=False)
        return any(each.state == "deaf" and each.last_final for each in latest())

    def latest():
        return [each for beat in running.of_type(api.Heartbeat)[-1:] for each in beat.channels]

    wait_until(keep_b_talking)
    assert [each.state for each in latest()] == ["deaf", "ok"]
    assert running.finals()[0].channel == "a"
    running.transmit(word, channel=1)
    running.fault("channel a", cleared=True)


def test_a_frequency_that_is_quiet_for_too_long_is_suspect(rig, word, monkeypatch):
    monkeypatch.setattr(deafness, "DEAF_AFTER_S", 60)
    running = rig().start([{"plugin": "radio", "channels": [{"name": "a", "max_quiet_s": 0.8}]}])
    assert "no transmission for 0.8 s" in running.fault("channel a").message


def test_an_engine_that_falls_behind_says_so(rig, word, monkeypatch):
    class Flood(api.Source):
        def chunks(self):
            while True:
                yield api.Chunk(api.Audio(word, 8000), carrier=True)

    monkeypatch.setattr(engine_worker, "_MAX_LAG_S", 0)
    assert "behind" in rig(flood=Flood).start(["flood"]).fault("cpu").message
