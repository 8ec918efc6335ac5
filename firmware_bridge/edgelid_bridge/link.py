"""The box's end of the line."""

import secrets

from edgelid_bridge.frames import Damage, FrameReader, encode_frame
from edgelid_bridge.messages import COUNTER_MODULUS, STATUS_REQUEST, VERSION, Message
from edgelid_bridge.port import Port


class Link:
    """Numbers its messages. The boot id and the count carry on when the port is reopened."""

    def __init__(self, port_name: str, baud: int) -> None:
        self._port_name, self._baud = port_name, baud
        self._port: Port | None = None
        self._reader = FrameReader()
        self._boot = secrets.randbelow(COUNTER_MODULUS)
        self._seq = 0

    def open(self) -> None:
        self._port = Port(self._port_name, self._baud)

    def send(self, message: Message) -> None:
        """Block while the frame is on the line."""
        assert self._port, "the link is not open"
        frame = encode_frame({"v": VERSION, "boot": self._boot, "seq": self._seq, **message})
        # A write that fails may have sent any part of the frame, so its number is spent.
        self._seq = (self._seq + 1) % COUNTER_MODULUS
        self._port.write(frame)

    def status_was_requested(self) -> bool:
        """Since the last call."""
        assert self._port, "the link is not open"
        received = self._reader.feed(b"".join(self._port.read()))
        return any(
            not isinstance(message, Damage) and message["type"] == STATUS_REQUEST["type"]
            for message in received
        )

    def close(self) -> None:
        if self._port:
            self._port.close()
        self._port = None
