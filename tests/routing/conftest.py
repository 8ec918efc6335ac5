import tempfile
from pathlib import Path

import pytest

from tests.live.conftest import cleanup, listen, plug_in, rig, word  # noqa: F401
from tests.routing.mosquitto import Mosquitto
from tools.simulation.speech_server import SpeechServer


@pytest.fixture
def speech_server(cleanup):  # noqa: F811
    def start(recogniser=lambda request: f"{len(request.pcm) // 2} samples"):
        server = SpeechServer(recogniser)
        cleanup(server.kill)
        return server

    return start


@pytest.fixture
def broker():
    with tempfile.TemporaryDirectory() as folder:
        made = Mosquitto(Path(folder))
        yield made
        made.close()
