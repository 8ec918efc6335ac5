from edgelid.api import Factories, hookimpl
from edgelid_plugins.recognizers.gmm_hmm.recognizer import GmmHmm
from edgelid_plugins.recognizers.loops.recognizers import PhoneLoop, WordLoop
from edgelid_plugins.recognizers.neural.recognizer import NeuralRecognizer
from edgelid_plugins.recognizers.neural.reused import ReusedNeural
from edgelid_plugins.recognizers.world.phraseology import ChosenWordLoop
from edgelid_plugins.recognizers.world.recognizer import WorldRecognizer


@hookimpl
def edgelid_recognizers() -> Factories:
    return {
        "chosen-word-loop": ChosenWordLoop,
        "gmm-hmm": GmmHmm,
        "neural": NeuralRecognizer,
        "phone-loop": PhoneLoop,
        "reused-neural": ReusedNeural,
        "word-loop": WordLoop,
        "world": WorldRecognizer,
    }
