import tempfile
from contextlib import ExitStack

import pytest

from edgelid.live import engine_worker, faults, sink_worker, worker
from tests.bridge.console import Console
from tests.live.rig import Command, Rig
from tools.simulation.sound_card import SoundCard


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
    """Just long enough for one provisional decision."""
    return speech["es"].resampled(8000).samples[2000:6000]


@pytest.fixture
def sound_card(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        card = SoundCard(folder)
        for name, value in card.environment.items():
            monkeypatch.setenv(name, value)
        yield card
        card.unplug()
