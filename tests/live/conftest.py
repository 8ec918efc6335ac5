import os
import subprocess
import tempfile
from contextlib import ExitStack

import pytest

from edgelid.live import engine_worker, faults, sink_worker, worker
from tests.bridge.console import Console
from tests.live.rig import Command, Rig, wait_until


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack.callback


@pytest.fixture
def rig(cleanup, monkeypatch):
    """Makes rigs whose slow timers are shortened."""
    monkeypatch.setattr(engine_worker, "HEARTBEAT_S", 0.1)
    monkeypatch.setattr(worker, "FIRST_RETRY_S", 0.05)
    monkeypatch.setattr(faults, "SETTLE_S", 0.5)

    def make(**plugins):
        made = Rig(**plugins)
        cleanup(lambda: (monkeypatch.setattr(sink_worker, "PATIENCE_S", 0), made.stop()))
        return made

    return make


@pytest.fixture
def listen(cleanup):
    def start(*arguments, **options):
        command = Command(*arguments, **options)
        cleanup(command.process.kill)
        return command

    return start


@pytest.fixture
def plug_in(cleanup):
    def plug():
        console = Console()
        cleanup(console.unplug)
        console.start_reading()
        return console

    return plug


@pytest.fixture(scope="session")
def word(speech):
    """Too short for a provisional decision."""
    return speech["es"].resampled(8000).samples[2000:6000]


class SoundCard:
    """A private PulseAudio server. What is played into it comes out of the input `pulse`."""

    def __init__(self, folder):
        self._socket = f"{folder}/socket"
        self.environment = {
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_RUNTIME_PATH": folder,
            "PULSE_STATE_PATH": folder,
            "PULSE_COOKIE": f"{folder}/cookie",
        }
        self.server = None

    def plug_in(self):
        modules = [
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            "module-null-sink sink_name=radio norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += [f"--load={module}" for module in modules]
        self.server = subprocess.Popen(
            command, env=os.environ | self.environment, stderr=subprocess.DEVNULL
        )
        wait_until(lambda: b"radio" in self._pactl("list", "short", "sources"))

    def unplug(self):
        if self.server:
            self.server.kill()
            self.server.wait()

    def play(self, path):
        wait_until(lambda: self._pactl("list", "short", "source-outputs"))
        subprocess.run(["paplay", "--latency-msec=500", path], check=True, timeout=60)

    def _pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], capture_output=True).stdout


@pytest.fixture
def sound_card(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        card = SoundCard(folder)
        for name, value in card.environment.items():
            monkeypatch.setenv(name, value)
        yield card
        card.unplug()
