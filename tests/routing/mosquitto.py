"""A real broker on loopback, and subscribers to it."""

import getpass
import json
import os
import socket
import subprocess
from contextlib import suppress

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

from tests import needs
from tests.live.rig import wait_until

os.environ["PATH"] += f"{os.pathsep}/usr/sbin"
needs_mosquitto = needs.program("mosquitto")


def free_tcp_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Mosquitto:
    """`port` is the product's. Subscribers come in by an open one of their own."""

    def __init__(self, folder):
        self.folder, self.port, self._open_port = folder, free_tcp_port(), free_tcp_port()
        self.process, self._subscribers = None, []

    def start(self, *rules):
        lines = [f"user {getpass.getuser()}", "per_listener_settings true"]
        lines += [f"listener {self.port} 127.0.0.1", *(rules or ["allow_anonymous true"])]
        lines += [f"listener {self._open_port} 127.0.0.1", "allow_anonymous true"]
        (self.folder / "conf").write_text("\n".join(lines) + "\n")
        command = ["mosquitto", "-c", self.folder / "conf"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_until(self._is_listening)
        return self

    def subscribe(self):
        self._subscribers.append(Subscriber(self._open_port))
        return self._subscribers[-1]

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        while self._subscribers:
            self._subscribers.pop().client.disconnect()

    def _is_listening(self):
        assert self.process.poll() is None, "mosquitto did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._open_port)):
            return True


class Subscriber:
    def __init__(self, port):
        self.messages, subscribed = [], []
        self.client = Client(
            CallbackAPIVersion.VERSION2,
            protocol=MQTTProtocolVersion.MQTTv5,
            reconnect_on_failure=False,
        )
        self.client.on_message = lambda _client, _data, message: self.messages.append(message)
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe("#", qos=1)
        self.client.loop_start()
        wait_until(lambda: subscribed)

    def on(self, topic, count=1):
        def so_far():
            return [message for message in list(self.messages) if message.topic == topic]

        wait_until(lambda: len(so_far()) >= count, lambda: {m.topic for m in self.messages})
        return so_far()

    def records(self, topic, count=1):
        return [json.loads(message.payload) for message in self.on(topic, count)]
