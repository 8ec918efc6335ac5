"""An example plugin package, with one plugin of each kind."""

from edgelid.api import Factories, hookimpl
from edgelid_example.cepstrum import Cepstrum
from edgelid_example.gate import Gate
from edgelid_example.gmm_tokenizer import GmmTokenizer
from edgelid_example.lamp import Lamp
from edgelid_example.playlist import Playlist
from edgelid_example.token_rate import TokenRate
from edgelid_example.vote import Vote

EDGELID_API_VERSION = 1


@hookimpl
def edgelid_sources() -> Factories:
    return {"playlist": Playlist}


@hookimpl
def edgelid_segmenters() -> Factories:
    return {"gate": Gate}


@hookimpl
def edgelid_frontends() -> Factories:
    return {"cepstrum": Cepstrum}


@hookimpl
def edgelid_recognizers() -> Factories:
    return {"gmm-tokenizer": GmmTokenizer}


@hookimpl
def edgelid_scorers() -> Factories:
    return {"token-rate": TokenRate}


@hookimpl
def edgelid_classifiers() -> Factories:
    return {"vote": Vote}


@hookimpl
def edgelid_sinks() -> Factories:
    return {"lamp": Lamp}
