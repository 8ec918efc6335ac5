"""What the sources that listen on a UDP port share. They never send."""

import errno
import select
import socket
import sys
import time
from abc import ABC
from ipaddress import IPv4Address
from typing import Annotated, Any

from msgspec import Meta

from edgelid import api

_MAX_DATAGRAM_BYTES = 1 << 16
_BUFFER_BYTES = 1 << 20
_MAX_PORT = 65535
_BACKLOG_WAIT_S = 0.005  # a sender in real time takes longer over its next packet
_IP_MULTICAST_ALL = 49


class UdpSource(api.Source, ABC):
    class Settings(api.Settings):
        address: str | int
        """`PORT` on loopback, or `IP:PORT`. The IP may be a multicast group."""
        sender: str | None = None
        """Take datagrams from this IP address only."""
        interface: str | None = None
        """This machine's IP address on a multicast group's network. By default, as routed."""
        max_quiet_s: Annotated[float, Meta(ge=0)] = 600.0
        """A shut squelch and a dead sender may both send nothing. Trust the first for this long."""

    _socket: socket.socket | None = None

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        host, _, port = str(settings.address).rpartition(":")
        try:
            self._host = IPv4Address("127.0.0.1" if host in ("", "localhost") else host)
            self._sender = str(IPv4Address(settings.sender)) if settings.sender else None
            self._interface = IPv4Address(settings.interface or 0)
        except ValueError as error:
            raise api.EdgelidError(f"{error}. Write an IPv4 address, like 192.0.2.1.") from None
        if not (port.isdecimal() and 0 < int(port) <= _MAX_PORT):
            raise api.EdgelidError(f"{port!r} is not a port. Write PORT or IP:PORT, like 5004.")
        if settings.interface and not self._host.is_multicast:
            raise api.EdgelidError(
                f"Only a multicast group takes an interface. Write {self._interface}:{port}."
            )
        self._port = int(port)

    def open(self) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        if self._host.is_multicast:
            self._join_group(self._socket)
        else:
            self._bind(self._socket, str(self._host))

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

    def has_backlog(self) -> bool:
        assert self._socket is not None
        return bool(select.select([self._socket], [], [], _BACKLOG_WAIT_S)[0])

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def _bind(self, listener: socket.socket, host: str) -> None:
        try:
            listener.bind((host, self._port))
        except OSError as error:
            is_foreign = error.errno == errno.EADDRNOTAVAIL
            remedy = "one of this machine's addresses" if is_foreign else "another port"
            raise api.EdgelidError(
                f"Cannot listen on {self._host}:{self._port}: {error.strerror}. Choose {remedy}."
            ) from None

    def _join_group(self, listener: socket.socket) -> None:
        # Each member gets every datagram, so a recorder may listen on the same port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if sys.platform == "linux":  # or it hears the group wherever any program has joined it
            listener.setsockopt(socket.IPPROTO_IP, _IP_MULTICAST_ALL, 0)
        # Binding to the group keeps out the rest of the port's traffic, but Windows refuses to.
        self._bind(listener, "" if sys.platform == "win32" else str(self._host))
        try:
            membership = self._host.packed + self._interface.packed
            listener.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        except OSError as error:
            where = self.settings.interface or "the default interface"
            raise api.EdgelidError(
                f"Cannot join the group {self._host} on {where}: {error.strerror}. "
                "Set `interface` to this machine's IP address on the radios' network."
            ) from None
