from edgelid.api import Factories, hookimpl
from edgelid_plugins.frontends.log_mel import LogMel
from edgelid_plugins.frontends.mf_plp import MfPlp
from edgelid_plugins.site.without_words import WithoutWords


@hookimpl
def edgelid_frontends() -> Factories:
    return {
        "log-mel": LogMel,
        "mf-plp": MfPlp,
        "without-words": WithoutWords,
    }
