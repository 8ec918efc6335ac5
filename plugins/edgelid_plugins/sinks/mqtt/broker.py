"""A connection to a broker. Each call returns once the broker has answered, or raises.

So what waits in an outage waits in the engine's bounded queue, and not in paho's.
"""

import platform
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edgelid import api
from edgelid_plugins.sinks.mqtt.access import Access

ANSWER_S = 5.0
KEEP_ALIVE_S = 10


class Broker:
    def __init__(self, access: Access, will: tuple[str, str]) -> None:
        self._access = access
        self._will = will
        self._name = f"The broker at {access.address.host}:{access.address.port}"
        self._client: Client | None = None
        self._answer: ReasonCode | None = None

    def connect(self) -> None:
        client = self._new_client()
        _, host, port = self._access.address
        with self._faults():
            _in_time(lambda: client.connect(host, port, KEEP_ALIVE_S, clean_start=True))
            self._client, self._answer = client, None
            self._wait_until(lambda: self._answer is not None)
        self._check_answer("the login", "Check username and password_file, and that it has MQTT 5.")

    def publish(
        self, topic: str, payload: str, qos: int = 0, retain: bool = False, life_s: int = 0
    ) -> None:
        properties = Properties(PacketTypes.PUBLISH)
        if life_s:
            properties.MessageExpiryInterval = life_s
        self._answer = None
        with self._faults():
            self._connected().publish(topic, payload, qos, retain, properties)
            self._wait_until(lambda: self._answer is not None)
        self._check_answer(topic, "Let this user write that topic.")

    def keep_alive(self) -> None:
        with self._faults():
            self._step(0)

    def disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(OSError):
                client.disconnect()

    def _new_client(self) -> Client:
        # Always the same, so that a stale session's will comes before the new one's `online`.
        identity = zlib.crc32(f"{platform.node()} {self._will[0]}".encode())
        client = Client(
            CallbackAPIVersion.VERSION2,
            f"edgelid{identity:08x}",
            protocol=MQTTProtocolVersion.MQTTv5,
        )
        client.on_connect = client.on_publish = self._note_answer
        client.on_socket_open = _send_at_once
        client.will_set(*self._will, qos=1, retain=True)
        client.username_pw_set(self._access.username, self._access.password())
        if context := self._access.tls():
            client.tls_set_context(context)
        return client

    def _note_answer(
        self, _client: Client, _data: Any, _: Any, reason: ReasonCode, __: Any
    ) -> None:
        self._answer = reason

    def _check_answer(self, subject: str, remedy: str) -> None:
        if self._answer is not None and self._answer.is_failure:
            raise api.EdgelidError(f"{self._name} refused {subject}: {self._answer}. {remedy}")

    def _connected(self) -> Client:
        if not self._client:
            raise ConnectionError
        return self._client

    def _wait_until(self, is_done: Callable[[], bool]) -> None:
        deadline_s = time.monotonic() + ANSWER_S
        while not is_done():
            if (left_s := deadline_s - time.monotonic()) <= 0:
                raise TimeoutError
            self._step(left_s)

    def _step(self, wait_s: float) -> None:
        answer_before = self._answer
        if self._connected().loop(wait_s) and self._answer is answer_before:
            raise ConnectionError

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # paho raises what it may on bytes that are not MQTT
            client, self._client = self._client, None
            if client and (connection := client.socket()):
                connection.close()  # with no goodbye, so that the will is published
            raise api.EdgelidError(f"{self._name} {_in_words(error)}") from None


def _send_at_once(_client: Client, _data: Any, connection: Any) -> None:
    """Or a final that follows a provisional waits 40 ms for TCP's acknowledgement."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _in_words(error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            cause = error.verify_message.rstrip(".")
            return f"is not trusted: {cause}. Check its name, and give its authority's ca_file."
        case ssl.SSLError():
            return f"failed at TLS: {error.reason}. Check the port and the certificates."
        case TimeoutError():
            return f"gave no answer in {ANSWER_S:g} s. Check it and the network."
        case OSError(strerror=str(cause)):
            return f"cannot be reached: {cause}. Start it, or correct the address."
    return "hung up, or does not speak MQTT 5. Check it, its port and whether it needs TLS."


def _in_time(action: Callable[[], object]) -> None:
    """Looking up a name has no timeout, and a sink that hangs would restart the whole service."""
    outcome = Future[object]()

    def run() -> None:
        try:
            outcome.set_result(action())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    outcome.result(ANSWER_S)
