"""A serial port that holds RTS and DTR low, never hangs, and fails in one way."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from edgelid_bridge.tty import PORT_FAULTS, has_room, lower_modem_lines

STALL_S = 1.0
"""How long the far end may refuse bytes."""
_READ_WAIT_S = 0.25
_MAX_READS = 256
_BITS_PER_BYTE = 10  # with a start and a stop bit

_LIST_PORTS = "Check the name against `edgelid devices`."
_BUSY = "another program has it open. Stop that program, or use another port."
_WHY_NOT_OPEN = {
    errno.ENOENT: f"it does not exist. Plug the adapter in. {_LIST_PORTS}",
    errno.EACCES: "permission denied. Add this user to the port's group, usually dialout.",
    errno.EBUSY: _BUSY,
    errno.EWOULDBLOCK: _BUSY,
    errno.EISDIR: f"it is not a serial port. {_LIST_PORTS}",
    errno.ENOTTY: f"it is not a serial port. {_LIST_PORTS}",
}


class PortError(Exception):
    """The message is one line: the cause, then the remedy."""


class Port:
    """Opens a device, or a `socket://` or `rfc2217://` address, as 8N1 without flow control."""

    def __init__(self, name: str, baud: int) -> None:
        self._name = name
        try:
            self._serial = serial.serial_for_url(
                name, baud, timeout=_READ_WAIT_S, exclusive=True, do_not_open=True
            )
            # Radio interfaces wire these to push-to-talk, and pyserial raises them by default.
            self._serial.rts = self._serial.dtr = False
            if not name.lower().startswith("rfc2217://"):  # it rejects one, and has its own
                self._serial.write_timeout = STALL_S
            self._serial.open()
        except (*PORT_FAULTS, ValueError) as error:
            cause = error.__context__ or error
            code = next(iter(cause.args), None)
            if code == errno.EWOULDBLOCK:
                lower_modem_lines(name)
            why = _WHY_NOT_OPEN.get(code or 0, f"{cause}. Check its name and the baud rate.")
            raise PortError(f"Cannot open the serial port {name}: {why}") from None
        self._is_device = isinstance(self._serial, serial.Serial)

    def read(self, wait: bool = False) -> Iterator[bytes]:
        """What has arrived. With `wait`, a quiet line is given a moment first."""
        with self._in_use():
            if wait:
                yield self._serial.read(1)
            for _ in range(_MAX_READS):  # a babbling line must not keep the caller here
                if not (waiting := self._serial.in_waiting):
                    return
                yield self._serial.read(waiting)

    def write(self, data: bytes) -> None:
        """Return once the bytes have left, so that any backlog stays where it can be shed."""
        with self._in_use():
            if self._is_device and not has_room(self._serial, STALL_S):
                raise serial.SerialTimeoutException
            self._serial.write(data)
            # Adapters and serial servers hide buffers of their own, so go by the clock first.
            time.sleep(len(data) * _BITS_PER_BYTE / self._serial.baudrate)
            deadline_s = time.monotonic() + STALL_S
            while self._unsent_bytes():  # flush() would wait for this without a limit
                if time.monotonic() > deadline_s:
                    raise serial.SerialTimeoutException
                time.sleep(0.002)

    def close(self) -> None:
        with suppress(*PORT_FAULTS):
            # Only a failed write leaves any, and the kernel would wait 30 s for them.
            if self._unsent_bytes():
                self._serial.reset_output_buffer()
        with suppress(*PORT_FAULTS):
            self._serial.close()

    def _unsent_bytes(self) -> int:
        return self._serial.out_waiting if self._is_device and self._serial.is_open else 0

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException:
            raise PortError(
                f"The console on {self._name} has stopped reading. Check that it is running."
            ) from None
        except PORT_FAULTS:
            raise PortError(
                f"The serial port {self._name} has gone away. Check the adapter and its cable."
            ) from None
