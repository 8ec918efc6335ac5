from edgelid.api import Factories, hookimpl
from edgelid_plugins.sinks.clips import ClipsSink
from edgelid_plugins.sinks.jsonl import JsonlSink
from edgelid_plugins.sinks.mqtt.sink import MqttSink
from edgelid_plugins.sinks.serial import SerialSink
from edgelid_plugins.sinks.terminal import TerminalSink
from edgelid_plugins.sinks.wyoming.sink import WyomingSink


@hookimpl
def edgelid_sinks() -> Factories:
    return {
        "terminal": TerminalSink,
        "jsonl": JsonlSink,
        "serial": SerialSink,
        "clips": ClipsSink,
        "mqtt": MqttSink,
        "wyoming": WyomingSink,
    }
