"""A Wyoming speech server on loopback, which notes what it hears and when."""

import socket
import socketserver
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStop
from wyoming.event import read_event, write_event

from edgelid.audio.samples import Audio, to_mono


@dataclass
class Request:
    language: str | None
    rate_hz: int = 0
    pcm: bytearray = field(default_factory=bytearray)
    first_audio_unix_s: float | None = None
    stop_unix_s: float | None = None
    """None for a request that is still open, or was given up."""

    @property
    def audio(self) -> Audio:
        return Audio(to_mono(np.frombuffer(bytes(self.pcm), "<i2")), self.rate_hz)


Recogniser = Callable[[Request], str | bytes]
"""Gives the text. Bytes are sent as they are, in place of a transcript."""


class SpeechServer:
    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser
        self.requests: list[Request] = []
        self._connections: list[socket.socket] = []
        self._server: socketserver.ThreadingTCPServer | None = None
        self._port = 0
        self.start()

    @property
    def address(self) -> str:
        return f"tcp://127.0.0.1:{self._port}"

    @property
    def finished(self) -> list[Request]:
        return [request for request in self.requests if request.stop_unix_s]

    def start(self) -> None:
        """On the same port as before, if it was killed."""
        serve = self._serve

        class Server(socketserver.ThreadingTCPServer):
            allow_reuse_address = daemon_threads = True
            request_queue_size = 64

            def finish_request(self, request: socket.socket, _: object) -> None:  # type: ignore[override]
                with suppress(OSError):
                    serve(request)

        self._server = Server(("127.0.0.1", self._port), socketserver.BaseRequestHandler)
        self._port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def kill(self) -> None:
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _serve(self, connection: socket.socket) -> None:
        self._connections.append(connection)
        with connection.makefile("rb") as reader, connection.makefile("wb") as writer:
            while event := read_event(reader):
                if Transcribe.is_type(event.type):
                    self.requests.append(request := Request(Transcribe.from_event(event).language))
                elif AudioChunk.is_type(event.type):
                    chunk = AudioChunk.from_event(event)
                    request.first_audio_unix_s = request.first_audio_unix_s or time.time()
                    request.rate_hz = chunk.rate
                    request.pcm += chunk.audio
                elif AudioStop.is_type(event.type):
                    request.stop_unix_s = time.time()
                    if isinstance(answer := self.recogniser(request), bytes):
                        writer.write(answer)
                    else:
                        write_event(Transcript(answer).event(), writer)
                    return
