"""A console on a real pty, and the events that a box would send it."""

import fcntl
import os
import select
import termios
import threading
import time
import tty
import zlib

import msgpack
from cobs import cobs

from edgelid.api import ChannelHealth, Decision, Heartbeat, Report, Status

PATIENCE_S = 60


class Console:
    """Decodes by the protocol's own words, not with the code under test."""

    def __init__(self):
        self._master, self.device = os.openpty()
        tty.setraw(self.device)
        self.port = os.ttyname(self.device)
        self.messages = []
        self.bytes_received = 0
        self._plugged_in = True
        self._reading = threading.Thread(target=self._read)

    def start_reading(self):
        self._reading.start()

    def send(self, data):
        os.write(self._master, data)

    def refuse_bytes(self, refuse=True):
        """As a console whose buffers have filled."""
        termios.tcflow(self.device, termios.TCOOFF if refuse else termios.TCOON)

    def has_unread_bytes(self):
        """Whether the box has yet to read some of what was sent to it."""
        return any(fcntl.ioctl(self.device, termios.FIONREAD, bytes(4)))

    def of_type(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    def wait_until(self, condition, meanwhile=lambda: None):
        deadline_s = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline_s, f"received only {self.messages}"
            meanwhile()
            time.sleep(0.001)

    def wait_for(self, kind, count=1, meanwhile=lambda: None):
        self.wait_until(lambda: len(self.of_type(kind)) >= count, meanwhile)
        return self.of_type(kind)

    def unplug(self):
        if self._plugged_in:
            self._plugged_in = False
            if self._reading.is_alive():
                self._reading.join()
            os.close(self._master)
            os.close(self.device)

    def _read(self):
        unfinished = b""
        while self._plugged_in:
            if select.select([self._master], [], [], 0.02)[0]:
                data = os.read(self._master, 4096)
                self.bytes_received += len(data)
                *frames, unfinished = (unfinished + data).split(b"\0")
                for body in map(cobs.decode, filter(None, frames)):
                    assert zlib.crc32(body[:-4]) == int.from_bytes(body[-4:], "little")
                    self.messages.append(msgpack.unpackb(body[:-4]))


def report(transmission, channel="tower", final=True, language="es", **more):
    decision = Decision(0.0, 4.5, final, Status.IDENTIFIED, language, 0.75)
    return Report(channel, transmission, 1798761600.25, decision, **more)


def heartbeat(channels, state="ok", lost=0):
    return Heartbeat(tuple(ChannelHealth(name, state, None) for name in channels), lost, lost)
