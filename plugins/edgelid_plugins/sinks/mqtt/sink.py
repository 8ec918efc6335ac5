"""What is published, and under which topic."""

import json
import platform
import re
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import quote

from edgelid import api
from edgelid_plugins.sinks.extras import require_extra

HEALTH_LIFE_S = 30
"""A will covers one topic only, so the broker is told to forget health that is not renewed."""
_CHANNEL_PARTS = ("", " audio", " engine")


class MqttSink(api.Sink):
    """Decisions, faults and health by channel, to an MQTT broker."""

    class Settings(api.Settings):
        broker: str
        topic: str = ""
        """By default `edgelid/HOSTNAME`, so that one box cannot speak for another."""
        provisional: bool = True
        username: str | None = None
        password_file: str | None = None
        ca_file: str | None = None
        cert_file: str | None = None
        key_file: str | None = None

    settings: Settings
    wants_levels = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        require_extra("mqtt", "paho")
        from edgelid_plugins.sinks.mqtt.access import Access
        from edgelid_plugins.sinks.mqtt.broker import Broker

        self._root = settings.topic.rstrip("/") or f"edgelid/{_level(platform.node())}"
        if re.search(r"^\$|[+#]", self._root) or not self._root.isprintable():
            raise api.EdgelidError(
                f"mqtt: the topic cannot be {self._root!r}. Leave out +, # and a leading $."
            )
        access = Access(**{name: getattr(settings, name) for name in Access.__annotations__})
        self._broker = Broker(access, will=(f"{self._root}/status", "offline"))
        self._channels: tuple[str, ...] = ()
        self._last_finals: dict[str, api.Report] = {}
        self._faults: dict[str, str] = {}

    def open(self) -> None:
        self._broker.connect()

    def send(self, event: api.Event) -> None:
        match event:
            case api.Started():
                self._start(event)
            case api.Report() if event.decision.final:
                self._publish_final(event)
                self._last_finals[event.channel] = event
            case api.Report() if self.settings.provisional:
                self._publish(event.channel, "provisional", {"type": "decision", **event.to_json()})
            case api.Fault():
                self._publish_fault(event)
            case api.Heartbeat():
                self._publish_health(event)

    def poll(self) -> None:
        self._broker.keep_alive()

    def close(self) -> None:
        channels, self._channels = self._channels, ()
        with suppress(api.EdgelidError):  # the will says it then
            if channels:
                for channel in channels:
                    self._publish(channel, "health", _health(channel, "offline"), retain=True)
                self._broker.publish(f"{self._root}/status", "offline", qos=1, retain=True)
        self._broker.disconnect()

    def _start(self, event: api.Started) -> None:
        self._channels, self._faults = event.channels, {}
        self._broker.publish(f"{self._root}/status", "online", qos=1, retain=True)
        for final in self._last_finals.values():  # a broker that restarted may have lost them
            self._publish_final(replace(final, late=True))

    def _publish_final(self, final: api.Report) -> None:
        record = {"type": "decision", **final.to_json()}
        self._publish(final.channel, "final", record, qos=1, retain=True)

    def _publish_fault(self, fault: api.Fault) -> None:
        self._faults.pop(fault.component, None)
        if not fault.cleared:
            self._faults[fault.component] = fault.message
        owners = {f"channel {c}{part}": c for part in _CHANNEL_PARTS[::-1] for c in self._channels}
        self._publish(
            owners.get(fault.component), "fault", {"type": "fault", **asdict(fault)}, qos=1
        )

    def _publish_health(self, heartbeat: api.Heartbeat) -> None:
        for each in heartbeat.channels:
            health = _health(each.channel, each.state)
            self._publish(each.channel, "health", health, retain=True, life_s=HEALTH_LIFE_S)
        counts = {"dropped": heartbeat.dropped, "shed": heartbeat.shed}
        record = {"type": "health", "unix_time_s": _now_s(), "faults": self._faults, **counts}
        self._publish(None, "health", record, retain=True, life_s=HEALTH_LIFE_S)

    def _publish(self, channel: str | None, kind: str, record: dict[str, Any], **how: Any) -> None:
        parent = self._root if channel is None else f"{self._root}/channels/{_level(channel)}"
        self._broker.publish(f"{parent}/{kind}", json.dumps(record), **how)


def _health(channel: str, state: str) -> dict[str, Any]:
    return {"type": "health", "channel": channel, "unix_time_s": _now_s(), "state": state}


def _now_s() -> float:
    return round(time.time(), 3)


def _level(name: str) -> str:
    """A name as one level of a topic, with no wildcard in it."""
    return "".join(quote(c, safe="") if c in "/+#%" or not c.isprintable() else c for c in name)
