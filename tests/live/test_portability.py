"""The live commands, without the calls that Windows lacks."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from edgelid_bridge.frames import encode_frame
from tests import needs
from tests.bridge.wire import MESSAGES
from tests.live.rig import PATIENCE_S, Command, free_port, rtp, send_udp, wait_until


@pytest.fixture(autouse=True)
def like_windows(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("like_windows.py"), tmp_path / "sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "absent"))


def test_the_calls_are_indeed_gone():
    command = [sys.executable, "-c", "import os; os.writev"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert "Windows has no os.writev" in result.stderr


@needs.portaudio
@needs.program("pulseaudio")
def test_each_source_reaches_each_sink(
    sound_card, plug_in, listen, run_edgelid, speech, speech_files, tmp_path
):
    sound_card.plug_in()
    assert "--source mic:pulse" in run_edgelid("devices").stdout
    console, ports, log = plug_in(), (free_port(), free_port()), tmp_path / "log"
    sources = [f"file:{speech_files['en']}", "stdin:f32le", "mic:pulse"]
    sources += [f"rtp:{ports[0]}", f"airband:{ports[1]}"]
    sinks = ["jsonl", f"jsonl:{log},max_mb=0.001", f"serial:{console.port}", f"clips:{tmp_path}"]
    options = [f"--source={each}" for each in sources] + [f"--sink={each}" for each in sinks]
    command = listen(*options, stdin=subprocess.PIPE)
    console.wait_for("hello")
    command.process.stdin.write(speech["es"].resampled(8000).samples.tobytes())
    command.process.stdin.flush()  # and left open, so that its reader is still waiting at the end
    send_udp(ports[0], rtp(0, bytes(range(160)), squelch=1), rtp(1, kind=123, squelch=0))
    send_udp(ports[1], np.ones(1000, "<f4").tobytes())
    sound_card.play(speech_files["es"])
    for source in sources:
        command.wait_for(final=True, channel=source.partition(":")[0])
    assert command.finish()[0] == 0
    assert not [line for line in command.lines if line.get("component", "").startswith("s")]
    console.wait_until(lambda: sum(each["final"] for each in console.of_type("decision")) >= 5)
    assert (tmp_path / "log.1").exists() and list(tmp_path.glob("es/*.wav"))


def test_the_terminal_sink(run_edgelid, speech_files):
    assert " es " in run_edgelid("listen", "--source", f"file:{speech_files['es']}").stdout


def test_monitor(plug_in, cleanup):
    console = plug_in()
    command = Command(console.port, "--json", "--request-status", command="monitor")
    cleanup(command.process.kill)
    console.wait_for("status_request")
    console.send(encode_frame(MESSAGES["hello"]))
    assert wait_until(lambda: command.lines) == [MESSAGES["hello"]]
