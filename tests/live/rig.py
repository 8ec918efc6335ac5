"""Runs the listener, in this process or as the command, and collects what it says."""

import json
import queue
import socket
import struct
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np

from edgelid import api
from edgelid.host import PluginHost
from edgelid.live.config import Config
from edgelid.live.listener import Listener
from edgelid.live.setup import Setup
from edgelid.plugin.settings import parse_settings

PATIENCE_S = 60


def wait_until(condition, explain=lambda: "", every_s=0.01):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s, explain()
        time.sleep(every_s)
    return result


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def send_udp(port, *datagrams):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for datagram in datagrams:
            sender.sendto(datagram, ("127.0.0.1", port))


def rtp(
    sequence,
    payload=b"",
    kind=8,
    squelch=None,
    ptt=0,
    profile=0x0167,
    ssrc=1,
    *,
    timestamp=None,
    marker=False,
):
    """An RTP packet, with the ED-137 extension if `squelch` is given."""
    first = 0x80 if squelch is None else 0x90
    timestamp = (sequence * 160 if timestamp is None else timestamp) % 2**32
    header = struct.pack(">BBHII", first, marker << 7 | kind, sequence % 65536, timestamp, ssrc)
    if squelch is not None:
        header += struct.pack(">HHI", profile, 1, ptt << 29 | squelch << 28)
    return header + payload


class Rig:
    """A listener with a `radio` source that the test speaks into, and a `record` sink."""

    def __init__(self, **plugins):
        self.events, self.logged, self.error = [], [], None
        self._air = air = queue.SimpleQueue()
        events = self.events

        class Radio(api.Source):
            class Settings(api.Settings):
                channels: int = 1

            def chunks(self):
                while True:
                    try:
                        yield air.get(timeout=0.1)
                    except queue.Empty:
                        yield None

        class Record(api.Sink):
            def send(self, event):
                events.append(event)

        plugins |= {"radio": Radio, "record": Record}

        def hook(base):
            return api.hookimpl(lambda: {n: p for n, p in plugins.items() if issubclass(p, base)})

        self.host = PluginHost([])
        hooks = {"edgelid_sources": hook(api.Source), "edgelid_sinks": hook(api.Sink)}
        self.host.register(SimpleNamespace(EDGELID_API_VERSION=1, **hooks), "rig")

    def start(self, sources=("radio",), sinks=(), **config):
        def tables(entries):
            return [{"plugin": each} if isinstance(each, str) else each for each in entries]

        config |= {"sources": tables(sources), "sinks": tables(["record", *sinks])}
        self.setup = Setup(parse_settings(config, Config, "the test"), self.host)
        self.listener = Listener(self.setup, self.logged.append, is_service=True)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def transmit(self, samples, channel=1, end=True):
        self._air.put(api.Chunk(api.Audio(samples, 8000), channel, carrier=True))
        if end:
            self._air.put(api.Chunk(api.Audio(np.zeros(80, np.float32), 8000), channel, False))

    def of_type(self, kind):
        return [event for event in list(self.events) if isinstance(event, kind)]

    def finals(self, count=0):
        def so_far():
            return [report for report in self.of_type(api.Report) if report.decision.final]

        wait_until(lambda: len(so_far()) >= count, lambda: self.logged)
        return so_far()

    def fault(self, component, cleared=False):
        """Wait until the sinks have been told of it."""
        return wait_until(
            lambda: [
                f
                for f in self.of_type(api.Fault)
                if (f.component, f.cleared) == (component, cleared)
            ],
            lambda: self.logged,
        )[-1]

    def heartbeat(self):
        """One that was made after this call."""
        count = len(self.of_type(api.Heartbeat))
        return wait_until(lambda: self.of_type(api.Heartbeat)[count + 1 :])[-1]

    def join(self):
        self._thread.join(PATIENCE_S)
        assert not self._thread.is_alive()
        return self.error

    def stop(self):
        self.listener.stop()
        return self.join()

    def _run(self):
        try:
            self.listener.run()
        except api.EdgelidError as error:
            self.error = error


class Command:
    """`edgelid listen`, with a JSON sink on its standard output."""

    def __init__(self, *arguments, command="listen", **options):
        words = [sys.executable, "-m", "edgelid", command, *map(str, arguments)]
        self.process = subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
        )
        self.lines = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def wait_for(self, count=1, **fields):
        def matching():
            return [line for line in self.lines if fields.items() <= line.items()]

        wait_until(
            lambda: not self._reader.is_alive() or len(matching()) >= count, lambda: self.lines
        )
        assert len(matching()) >= count, self.finish()
        return matching()

    def finish(self, terminate=True):
        """The exit status and standard error."""
        if terminate:
            self.process.terminate()
        self.process.wait(PATIENCE_S)
        self._reader.join(PATIENCE_S)
        errors = self.process.stderr.read().decode()
        assert "Traceback" not in errors, errors
        return self.process.returncode, errors

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(json.loads(line))
