from edgelid.api import Factories, hookimpl
from edgelid_plugins.recognizers.world.phraseology import WordFit
from edgelid_plugins.recognizers.world.scorer import LanguageLogits
from edgelid_plugins.scorers.acoustic import AcousticScorer
from edgelid_plugins.scorers.gaussian_stream import GaussianStream
from edgelid_plugins.scorers.language_head import LanguageHead
from edgelid_plugins.scorers.path_score import PathScore
from edgelid_plugins.scorers.pprlm import Pprlm
from edgelid_plugins.scorers.speech_detector import SpeechDetector
from edgelid_plugins.site.embedding import Embedding
from edgelid_plugins.site.prior import Prior
from edgelid_plugins.site.tokens import SiteTokens


@hookimpl
def edgelid_scorers() -> Factories:
    return {
        "acoustic": AcousticScorer,
        "embedding": Embedding,
        "gaussian-stream": GaussianStream,
        "language-head": LanguageHead,
        "language-logits": LanguageLogits,
        "path-score": PathScore,
        "pprlm": Pprlm,
        "prior": Prior,
        "site-tokens": SiteTokens,
        "speech-detector": SpeechDetector,
        "word-fit": WordFit,
    }
