"""The built-in sources and sinks keep the contracts that outsiders are held to."""

import itertools
import os
import pty
import threading

import numpy as np
import pytest

from edgelid import testing
from edgelid.host import PluginHost
from tests.live.rig import free_port, rtp, send_udp

HOST = PluginHost(allowed_packages=())


def check_source(name, **settings):
    testing.check_source(HOST.find("source", name).factory, settings)


def test_file(speech_files):
    check_source("file", path=str(speech_files["es"]))


def test_stdin(tmp_path, monkeypatch):
    (tmp_path / "pcm").write_bytes(bytes(range(256)) * 10)
    with (tmp_path / "pcm").open() as pcm:
        monkeypatch.setattr("sys.stdin", pcm)
        check_source("stdin", format="s16le")


@pytest.mark.parametrize(
    ("name", "datagram"),
    [
        ("rtp", lambda number: rtp(number, bytes(range(160)), squelch=1)),
        ("airband", lambda _: np.full(1000, 0.1, np.float32).tobytes()),
    ],
)
def test_network_source(name, datagram):
    port, done = free_port(), threading.Event()

    def send():
        for number in itertools.takewhile(lambda _: not done.wait(0.02), range(3000)):
            send_udp(port, datagram(number))

    threading.Thread(target=send).start()
    try:
        check_source(name, address=port)
    finally:
        done.set()


@pytest.mark.parametrize("name", ["terminal", "jsonl", "clips", "serial"])
def test_sink(name, tmp_path):
    ends = pty.openpty()
    settings = {
        "terminal": {},
        "jsonl": {"path": str(tmp_path / "log")},
        "clips": {"folder": str(tmp_path)},
        "serial": {"port": os.ttyname(ends[1])},
    }
    try:
        testing.check_sink(HOST.find("sink", name).factory, settings[name])
    finally:
        for end in ends:
            os.close(end)
