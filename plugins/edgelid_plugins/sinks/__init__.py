from edgelid.api import Factories, hookimpl


@hookimpl
def edgelid_sinks() -> Factories:
    return {}
