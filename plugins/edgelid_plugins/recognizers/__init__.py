from edgelid.api import Factories, hookimpl
from edgelid_plugins.recognizers.gmm_hmm.recognizer import GmmHmm
from edgelid_plugins.recognizers.local_words import LocalWords
from edgelid_plugins.recognizers.neural.recognizer import NeuralRecognizer
from edgelid_plugins.recognizers.phone_loop import PhoneLoop
from edgelid_plugins.recognizers.reused_neural import ReusedNeural
from edgelid_plugins.recognizers.word_loop import WordLoop


@hookimpl
def edgelid_recognizers() -> Factories:
    return {
        "gmm-hmm": GmmHmm,
        "local-words": LocalWords,
        "neural": NeuralRecognizer,
        "phone-loop": PhoneLoop,
        "reused-neural": ReusedNeural,
        "word-loop": WordLoop,
    }
