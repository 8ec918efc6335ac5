from edgelid.api import Factories, hookimpl
from edgelid_plugins.sinks.serial import SerialSink


@hookimpl
def edgelid_sinks() -> Factories:
    return {"serial": SerialSink}
