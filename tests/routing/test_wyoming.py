import json
import re
import tempfile
import threading
from contextlib import closing
from socketserver import UnixStreamServer

import numpy as np
import pytest

from edgelid import api
from edgelid.host import PluginHost
from edgelid_plugins.sinks.wyoming import courier, server
from tests.live.rig import PATIENCE_S, wait_until
from tests.routing.calls import RATE_HZ, call, decision, ramp

ES, EN, REST = (f"tcp://127.0.0.1:{port}" for port in (1, 2, 3))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(server, "FIRST_RETRY_S", 0.01)
    monkeypatch.setattr(server, "_MAX_RETRY_S", 0.02)
    monkeypatch.setattr(courier, "PROBE_S", 0.02)


class Driver:
    def __init__(self, path, **settings):
        self.path = path
        self.sink = PluginHost([]).build("sink", "wyoming", {"path": str(path), **settings})
        self.sink.open()

    def send(self, events, channel="tower"):
        for event in events:
            self.sink.send(api.Live(channel, event))

    def lines(self, count):
        def so_far():
            self.sink.poll()
            return [json.loads(line) for line in self.path.read_text().splitlines()]

        wait_until(lambda: len(so_far()) >= count, self.sink.backlog)
        return so_far()

    def fault(self):
        return " ".join(wait_until(lambda: self.sink.backlog().faults).values())


@pytest.fixture
def drive(tmp_path, cleanup):
    def start(**settings):
        driver = Driver(tmp_path / "text.jsonl", **settings)
        cleanup(driver.sink.close)
        return driver

    return start


def heard_exactly(request, start, end):
    audio = request.audio
    return audio.rate_hz == RATE_HZ and np.array_equal(audio.samples, ramp(start, end).samples)


def test_the_server_hears_a_call_before_it_ends(drive, speech_server):
    es, en = speech_server(lambda _: ' "hola"\n¿sí? '), speech_server()
    driver, events = drive(to={"ES": es.address, "en-GB": en.address}), call(7, "es", "es", "es")
    driver.send(events[:3])
    wait_until(lambda: es.requests and len(es.requests[0].pcm) == 2 * RATE_HZ)
    driver.send(events[3:])
    [line] = driver.lines(1)
    wanted = {"channel": "tower", "transmission": 7, "language": "es", "text": '"hola"\n¿sí?'}
    assert wanted.items() <= line.items()
    assert heard_exactly(es.requests[0], 0, 3 * RATE_HZ) and es.requests[0].language == "es"
    assert (len(es.requests), en.requests, driver.sink.backlog()) == (1, [], api.Backlog())


def test_a_unix_socket(drive, speech_server, cleanup):
    serve = speech_server()._serve
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        local = UnixStreamServer(f"{folder}/s", lambda connection, *_: serve(connection))
        threading.Thread(target=local.serve_forever, args=[0.05], daemon=True).start()
        cleanup(lambda: (local.shutdown(), local.server_close()))
        driver = drive(to=f"unix://{folder}/s")
        driver.send(call(1, "es"))
        assert driver.lines(1)[0]["text"] == "16000 samples"


def test_a_final_that_differs_sends_the_whole_call_to_the_right_server(drive, speech_server):
    es, en = speech_server(), speech_server()
    driver, events = drive(to={"es": es.address, "en": en.address}), call(1, "es", "en")
    driver.send(events[:-1])
    wait_until(lambda: es.requests)
    driver.send(events[-1:])
    assert [line["language"] for line in driver.lines(1)] == ["en"]
    assert heard_exactly(en.requests[0], 0, 2 * RATE_HZ) and not es.finished


def test_after_a_change_of_language_each_text_is_of_its_own_audio(drive, speech_server):
    both = speech_server()
    driver = drive(to=both.address)
    driver.send(call(1, "es", "es", "es", end=20_000) + call(2, "en", "en", start=20_000))
    texts = {line["transmission"]: line["text"] for line in driver.lines(2)}
    assert texts == {1: "20000 samples", 2: "32000 samples"}
    by_language = {request.language: request for request in both.finished}
    assert heard_exactly(by_language["es"], 0, 20_000)
    assert heard_exactly(by_language["en"], 20_000, 52_000)


@pytest.mark.parametrize(
    ("settings", "answer", "route"),
    [
        ({}, "es?", (ES, "es")),
        ({}, "other?", (EN, "en")),
        ({}, "other", (EN, None)),
        ({}, "fr", (EN, None)),
        ({}, None, None),
        ({"to": ES}, "fr", (ES, "fr")),
        ({"to": ES}, "other", (ES, None)),
        ({"uncertain": "EN"}, "es?", (EN, "en")),
        ({"uncertain": "nowhere"}, "es?", None),
        ({"uncertain": REST}, "es?", (REST, None)),
        ({"other": REST}, "fr", (REST, "fr")),
        ({"other": "nowhere"}, "other", None),
    ],
)
def test_where_each_answer_goes(settings, answer, route):
    sink = PluginHost([]).build("sink", "wyoming", {"to": {"es": ES, "en": EN}} | settings)
    assert sink._routes.choose(decision(answer)) == route


def test_a_call_that_the_model_failed_on_is_still_heard():
    sink = PluginHost([]).build("sink", "wyoming", {"to": {"es": ES, "en": EN}})
    assert sink._routes.choose(api.Decision(0, 1, True, api.Status.UNCERTAIN)) == (ES, None)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"to": {}}, "is empty"),
        ({"to": "127.0.0.1:10300"}, "Write tcp://HOST:PORT"),
        ({"to": {"es": "tcp://127.0.0.1"}}, "Write tcp://HOST:PORT"),
        ({"to": {"es": "tcp://127.0.0.1:70000"}}, "Write tcp://HOST:PORT"),
        ({"to": {"es": ES, "spa": EN}}, "twice"),
        ({"to": {"es": ES, "uncertain": EN}}, "belongs beside it"),
        ({"to": {"es": ES}, "other": "en"}, "a language in `to`"),
    ],
)
def test_mistakes_are_named(settings, words):
    with pytest.raises(api.EdgelidError, match=re.escape(words)):
        PluginHost([]).build("sink", "wyoming", settings)


def test_an_absent_server_holds_up_no_other_and_gets_its_calls_later(drive, speech_server):
    es, en = speech_server(), speech_server()
    es.kill()
    driver = drive(to={"es": es.address, "en": en.address})
    assert "Cannot connect: Connection refused" in driver.fault()
    driver.send(call(1, "es") + call(2, "en"))
    assert [line["transmission"] for line in driver.lines(1)] == [2]
    es.start()
    assert [line["transmission"] for line in driver.lines(2)] == [2, 1]
    assert driver.sink.backlog() == api.Backlog()


def test_a_fault_heals_with_no_traffic(drive, speech_server):
    (late := speech_server()).kill()
    driver = drive(to=late.address)
    assert driver.fault()
    late.start()
    wait_until(lambda: not driver.sink.backlog().faults)


def test_a_server_that_dies_in_mid_call_gets_it_again_from_the_start(drive, speech_server):
    dying, events = speech_server(), call(1, "es", "es", "es")
    driver = drive(to=dying.address)
    driver.send(events[:3])
    wait_until(lambda: dying.requests and dying.requests[0].pcm)
    dying.kill()
    driver.send(events[3:])
    assert driver.fault()
    dying.start()
    assert len(driver.lines(1)) == 1 and driver.sink.backlog() == api.Backlog()
    assert heard_exactly(dying.finished[0], 0, 3 * RATE_HZ)


@pytest.mark.parametrize(
    "nonsense",
    [
        b"",
        b"HTTP/1.1 400 Bad Request\r\n\r\n",
        b"\xff\xfe\0" * 50_000,
        b"[1]\n",
        b"[" * 5000 + b"\n",
        b'{"type": "transcript"}\n',
        b'{"type": "transcript", "data": {"text": 5}}\n',
        b'{"type": "transcript", "data": 5}\n',
        b'{"type": "transcript", "data_length": 999999999999}\n{',
        b'{"type": "transcript", "data_length": "x"}\n',
    ],
    ids=lambda nonsense: repr(nonsense[:12]),
)
def test_nonsense_is_a_fault_that_heals(drive, speech_server, nonsense):
    muddled = speech_server(lambda _: nonsense)
    driver = drive(to=muddled.address)
    driver.send(call(1, "es"))
    assert "not a transcript" in driver.fault()
    wait_until(lambda: len(muddled.finished) > 4)
    muddled.recogniser = lambda _: "hola"
    assert [line["text"] for line in driver.lines(1)] == ["hola"]
    assert driver.sink.backlog() == api.Backlog()


def test_a_call_that_the_server_refuses_is_dropped_and_counted(drive, speech_server):
    refusal = b'{"type": "error", "data": {"text": "no\\nSpanish"}}\n'
    choosy = speech_server(lambda request: refusal if request.language == "es" else "hello")
    driver = drive(to=choosy.address)
    driver.send(call(1, "es"))
    wait_until(lambda: driver.sink.backlog().dropped == 1)
    driver.send(call(2, "en"))
    assert [line["text"] for line in driver.lines(1)] == ["hello"]


def test_a_slow_answer_holds_up_no_other_channel(drive, speech_server):
    is_free = threading.Event()
    slow = speech_server(lambda r: "hello" if r.language == "en" else str(is_free.wait(PATIENCE_S)))
    driver = drive(to=slow.address)
    driver.send([event for number in (1, 2, 3) for event in call(number, "es")], "tower")
    driver.send(call(4, "en"), "ground")
    assert [line["channel"] for line in driver.lines(1)] == ["ground"]
    is_free.set()
    assert len(driver.lines(4)) == 4


def test_too_slow_an_answer_is_a_fault_that_heals(drive, speech_server):
    is_free = threading.Event()
    driver = drive(to=speech_server(lambda _: str(is_free.wait(PATIENCE_S))).address, timeout_s=0.3)
    driver.send(call(1, "es"))
    assert "No answer in 0.3 s" in driver.fault()
    is_free.set()
    assert len(driver.lines(1)) == 1 and driver.sink.backlog() == api.Backlog()


def test_a_server_that_answers_but_falls_behind_is_a_fault(drive, speech_server, monkeypatch):
    monkeypatch.setattr(courier, "_BEHIND_AFTER_TIMEOUTS", 0)
    is_free = threading.Event()
    driver = drive(to=speech_server(lambda _: str(is_free.wait(PATIENCE_S))).address)
    driver.send(call(1, "es"))
    assert "behind" in driver.fault()
    is_free.set()
    assert len(driver.lines(1)) == 1 and driver.sink.backlog() == api.Backlog()


def test_waiting_audio_is_bounded_and_the_oldest_calls_are_counted(drive, speech_server):
    (absent := speech_server()).kill()
    driver = drive(to=absent.address, max_waiting_mb=0.12)
    driver.send([event for number in range(1, 11) for event in call(number, "es")])
    backlog = driver.sink.backlog()
    assert (backlog.moving + backlog.stalled, backlog.dropped) == (3, 7)
    absent.start()
    assert sorted(line["transmission"] for line in driver.lines(3)) == [8, 9, 10]
    driver.send(call(11, *["es"] * 5))
    assert driver.sink.backlog() == api.Backlog(dropped=8)


def test_a_full_disk_loses_no_text(speech_server, tmp_path):
    (path := tmp_path / "text").symlink_to("/dev/full")
    with closing((driver := Driver(path, to=speech_server().address)).sink) as sink:
        driver.send(call(1, "es"))
        wait_until(lambda: sink.poll() or sink.backlog().faults)
        assert "No space left" in driver.fault()
        path.unlink()
        assert len(driver.lines(1)) == 1 and sink.backlog() == api.Backlog()


def test_the_serial_line_goes_on_and_the_fault_is_told(rig, plug_in, word, speech_server, tmp_path):
    (absent := speech_server()).kill()
    console, log, component = plug_in(), tmp_path / "text", f"sink wyoming {absent.address}"
    sinks = [f"serial:{console.port}", f"wyoming:{absent.address},path={log}"]
    running = rig().start(sinks=sinks)
    running.fault(component)
    for _ in range(3):
        running.transmit(word)
    console.wait_for("decision", 3)
    absent.start()
    running.fault(component, cleared=True)
    running.finals(3)
    assert running.stop() is None
    assert len(log.read_text().splitlines()) == 3


def test_a_file_waits_for_the_server_and_says_what_it_could_not_send(
    rig, word, speech_server, tmp_path, monkeypatch
):
    class Tape(api.Source):
        live = False

        def chunks(self):
            for carrier in [True, False] * 30:
                yield api.Chunk(api.Audio(word, 8000), carrier=carrier)

    monkeypatch.setattr("edgelid.live.sink_worker._LOOK_AHEAD_BYTES", 1)
    slow = speech_server(lambda _: str(threading.Event().wait(0.05)))
    sink = f"wyoming:{slow.address},path={tmp_path}/text,max_waiting_mb=0.15"
    assert rig(tape=Tape).start(["tape"], [sink]).join() is None
    assert len((tmp_path / "text").read_text().splitlines()) == 30
    slow.kill()
    monkeypatch.setattr(server, "STALLED_AFTER_S", 0)
    assert "sink wyoming: 30" in str(rig(tape=Tape).start(["tape"], [sink]).join())
