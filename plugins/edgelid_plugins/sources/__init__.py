from edgelid.api import Factories, hookimpl


@hookimpl
def edgelid_sources() -> Factories:
    return {}
