"""What the sources that listen on a UDP port share. They never send."""

import ipaddress
import select
import socket
import time
from abc import ABC
from typing import Any

import numpy as np

from edgelid import api

_MAX_DATAGRAM_BYTES = 1 << 16
_BUFFER_BYTES = 1 << 20
_MAX_PORT = 65535


class UdpSource(api.Source, ABC):
    class Settings(api.Settings):
        address: str | int
        """`PORT` on loopback, or `IP:PORT`. The IP may be a multicast group."""
        sender: str | None = None
        """Take datagrams from this IP address only."""

    _socket: socket.socket | None = None

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        host, _, port = str(settings.address).rpartition(":")
        try:
            self._host = ipaddress.IPv4Address("127.0.0.1" if host in ("", "localhost") else host)
            self._sender = settings.sender and str(ipaddress.IPv4Address(settings.sender))
        except ValueError as error:
            raise api.EdgelidError(f"{error}. Write an IPv4 address, like 192.0.2.1.") from None
        if not (port.isdecimal() and 0 < int(port) <= _MAX_PORT):
            raise api.EdgelidError(f"{port!r} is not a port. Write PORT or IP:PORT, like 5004.")
        self._port = int(port)

    def open(self) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        try:
            self._socket.bind((str(self._host), self._port))
            if self._host.is_multicast:
                membership = self._host.packed + socket.inet_aton("0.0.0.0")
                self._socket.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        except OSError as error:
            raise api.EdgelidError(
                f"Cannot listen on {self._host}:{self._port}: {error.strerror}. "
                "Choose a free port on one of this machine's addresses."
            ) from None

    def receive(self, timeout_s: float) -> bytes | None:
        """The next datagram, or None once the time has passed."""
        assert self._socket is not None
        deadline_s = time.monotonic() + timeout_s
        while select.select([self._socket], [], [], max(timeout_s, 0))[0]:
            datagram, (sender, _) = self._socket.recvfrom(_MAX_DATAGRAM_BYTES)
            if self._sender in (None, sender):
                return datagram
            if (timeout_s := deadline_s - time.monotonic()) < 0:
                break
        return None

    def close(self) -> None:
        if self._socket:
            self._socket.close()


def no_carrier(duration_s: float, rate_hz: int, loss: str | None = None) -> api.Chunk:
    """Stands for time in which the radio sent no audio."""
    samples = np.zeros(round(duration_s * rate_hz), np.float32)
    return api.Chunk(api.Audio(samples, rate_hz), carrier=False, loss=loss)
