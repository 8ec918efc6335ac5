"""Tells systemd how the service is doing, if systemd asked."""

import os
import socket
import sys
from contextlib import suppress


def notify(state: str) -> None:
    if sys.platform == "win32":
        return
    if not (path := os.environ.get("NOTIFY_SOCKET")):
        return
    address = "\0" + path[1:] if path.startswith("@") else path
    # A missed message ends in systemd's own timeout, which is the right report of it.
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.sendto(state.encode(), socket.MSG_DONTWAIT, address)
