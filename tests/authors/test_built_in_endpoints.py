"""The built-in sources and sinks keep the contracts that outsiders are held to.

Each needs a fixture named after it, which sets up its far end and gives its settings.
"""

import os
import pty
import threading

import numpy as np
import pytest

from edgelid import testing
from edgelid.host import PluginHost
from tests import needs
from tests.live.conftest import cleanup, sound_card  # noqa: F401
from tests.live.rig import free_port, rtp, send_udp
from tests.routing.conftest import broker, speech_server  # noqa: F401
from tests.routing.mosquitto import needs_mosquitto

CHECKS = {"source": testing.check_source, "sink": testing.check_sink}
NEEDS = {"mic": [needs.portaudio, needs.program("pulseaudio")], "mqtt": [needs_mosquitto]}


@pytest.mark.parametrize(
    "plugin",
    [
        pytest.param(plugin, id=plugin.name, marks=NEEDS.get(plugin.name, ()))
        for plugin in PluginHost(allowed_packages=()).registrations
        if plugin.kind in CHECKS
    ],
)
def test_endpoint(plugin, request):
    CHECKS[plugin.kind](plugin.factory, request.getfixturevalue(f"{plugin.name}_{plugin.kind}"))


@pytest.fixture
def mic_source(sound_card):  # noqa: F811
    sound_card.plug_in()
    return {"device": "pulse"}


@pytest.fixture
def file_source(speech_files):
    return {"path": str(speech_files["es"])}


@pytest.fixture
def stdin_source(tmp_path, monkeypatch):
    (tmp_path / "pcm").write_bytes(bytes(range(256)) * 10)
    with (tmp_path / "pcm").open() as pcm:
        monkeypatch.setattr("sys.stdin", pcm)
        yield {"format": "s16le"}


def sending(datagram):
    port, done = free_port(), threading.Event()

    def send():
        for number in range(3000):
            if done.wait(0.02):
                return
            send_udp(port, datagram(number))

    threading.Thread(target=send).start()
    yield {"address": port}
    done.set()


@pytest.fixture
def rtp_source():
    yield from sending(lambda number: rtp(number, bytes(range(160)), squelch=1))


@pytest.fixture
def airband_source():
    yield from sending(lambda _: np.full(1000, 0.1, np.float32).tobytes())


@pytest.fixture
def terminal_sink():
    return {}


@pytest.fixture
def jsonl_sink(tmp_path):
    return {"path": str(tmp_path / "log")}


@pytest.fixture
def clips_sink(tmp_path):
    return {"folder": str(tmp_path)}


@pytest.fixture
def mqtt_sink(broker):  # noqa: F811
    return {"broker": f"127.0.0.1:{broker.start().port}"}


@pytest.fixture
def wyoming_sink(speech_server):  # noqa: F811
    return {"to": speech_server().address}


@pytest.fixture
def serial_sink():
    ends = pty.openpty()
    yield {"port": os.ttyname(ends[1])}
    for end in ends:
        os.close(end)
