from edgelid.api import Factories, hookimpl
from edgelid_plugins.frontends.log_mel import LogMel


@hookimpl
def edgelid_frontends() -> Factories:
    return {
        "log-mel": LogMel,
    }
