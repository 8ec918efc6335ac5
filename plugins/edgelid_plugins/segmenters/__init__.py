from edgelid.api import Factories, hookimpl
from edgelid_plugins.segmenters.energy import EnergySegmenter


@hookimpl
def edgelid_segmenters() -> Factories:
    return {
        "energy": EnergySegmenter,
    }
