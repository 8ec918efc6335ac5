from edgelid.api import Factories, hookimpl
from edgelid_plugins.frontends.log_mel import LogMel
from edgelid_plugins.frontends.mf_plp import MfPlp
from edgelid_plugins.frontends.running_log_mel import RunningLogMel
from edgelid_plugins.site.without_words import WithoutWords


@hookimpl
def edgelid_frontends() -> Factories:
    return {
        "log-mel": LogMel,
        "mf-plp": MfPlp,
        "running-log-mel": RunningLogMel,
        "without-words": WithoutWords,
    }
