from edgelid.api import Factories, hookimpl
from edgelid_plugins.scorers.acoustic import AcousticScorer
from edgelid_plugins.scorers.language_head import LanguageHead
from edgelid_plugins.scorers.pprlm import Pprlm


@hookimpl
def edgelid_scorers() -> Factories:
    return {
        "acoustic": AcousticScorer,
        "language-head": LanguageHead,
        "pprlm": Pprlm,
    }
