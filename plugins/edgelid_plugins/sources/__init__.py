from edgelid.api import Factories, hookimpl
from edgelid_plugins.sources.airband import AirbandSource
from edgelid_plugins.sources.file import FileSource
from edgelid_plugins.sources.mic import MicSource
from edgelid_plugins.sources.rtp import RtpSource
from edgelid_plugins.sources.stdin import StdinSource


@hookimpl
def edgelid_sources() -> Factories:
    return {
        "mic": MicSource,
        "file": FileSource,
        "stdin": StdinSource,
        "rtp": RtpSource,
        "airband": AirbandSource,
    }
