"""What pyserial leaves undone on a POSIX serial device. Windows needs none of it."""

import os
import select
import struct
import sys
from contextlib import suppress

import serial

if sys.platform == "win32":
    PORT_FAULTS = (OSError,)  # SerialException is one
else:
    import fcntl
    import termios

    PORT_FAULTS = (OSError, termios.error)


def has_room(port: serial.Serial, timeout_s: float) -> bool:
    """Wait for it, since pyserial spins on a buffer that is already full."""
    return sys.platform == "win32" or bool(select.select([], [port], [], timeout_s)[1])


def lower_modem_lines(device: str) -> None:
    """Linux raises RTS and DTR at every open. On a port in use, closing leaves them raised."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(device, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                lines = struct.pack("I", termios.TIOCM_RTS | termios.TIOCM_DTR)
                fcntl.ioctl(descriptor, termios.TIOCMBIC, lines)
            finally:
                os.close(descriptor)
