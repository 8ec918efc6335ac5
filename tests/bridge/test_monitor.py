import json
import signal
import subprocess
import sys
import threading

import pytest

from edgelid_bridge.frames import encode_frame
from tests.bridge.console import PATIENCE_S
from tests.bridge.wire import MESSAGES

FINAL = MESSAGES["final decision"]


@pytest.fixture
def monitor(console, cleanup):
    def start(*options):
        process = subprocess.Popen(
            [sys.executable, "-m", "edgelid", "monitor", console.port, *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A test run in the background would pass on an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        cleanup(process.communicate)
        cleanup(process.kill)
        (limit := threading.Timer(PATIENCE_S, process.kill)).start()  # which ends any read
        cleanup(limit.cancel)
        assert process.stderr.readline().startswith(f"Monitoring {console.port}")
        return process

    return start


def test_json_shows_messages_gaps_restarts_and_damage_until_ctrl_c(console, monitor):
    process = monitor("--json")
    first = FINAL | {"confidence": 0.993}
    third = first | {"seq": 3}
    damaged = encode_frame(FINAL | {"seq": 2}).replace(b"tower", b"towel")
    hello = MESSAGES["hello"] | {"boot": 5}
    console.send(encode_frame(first) + damaged + encode_frame(third) + encode_frame(hello))
    assert [json.loads(process.stdout.readline()) for _ in range(6)] == [
        first,
        {"type": "damaged", "reason": "bad_crc"},
        {"type": "gap", "missed": 1},
        third,
        {"type": "restart"},
        hello,
    ]
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stderr.read()) == (0, "")


def test_plain_lines_until_the_port_goes_away(console, monitor):
    process = monitor("--request-status", "--baud", "9600")
    console.wait_for("status_request")
    names = ["hello", "provisional, uncertain", "late final, other language", "heartbeat"]
    sent = [MESSAGES[name] for name in names] + [
        MESSAGES["heartbeat, deaf and no final yet"],
        MESSAGES["fault"] | {"message": "\x1b[2Jgone\n"},
        {"v": 1, "boot": FINAL["boot"], "type": "decision", "final": True, "language": "en"},
    ]
    console.send(b"".join(encode_frame(m | {"seq": seq}) for seq, m in enumerate(sent)))
    assert [process.stdout.readline().rstrip() for _ in sent] == [
        "    0  hello        channels: 2, languages: es en",
        "    1  provisional  tower  #7 00:00:00Z uncertain 62%",
        "    2  final        tower  #7 00:00:00Z other_language 99%  late",
        "    3  heartbeat    tower  ok, last #7 00:00:00Z es 96%",
        "    4  heartbeat    ground  deaf, faults: 1, dropped: 3, shed: 40",
        "    5  fault        mic:  [2Jgone",
        "    6  final          en",
    ]
    console.unplug()
    assert process.wait(60) == 1
    [line] = process.stderr.read().splitlines()
    assert f"{console.port} has gone away" in line


def test_a_missing_port_gets_one_line_with_cause_and_remedy(run_edgelid, tmp_path):
    result = run_edgelid("monitor", tmp_path / "ttyUSB9")
    [line] = result.stderr.splitlines()
    assert "ttyUSB9: it does not exist. Plug the adapter in." in line
    assert (result.returncode, result.stdout) == (1, "")
