from edgelid.api import Factories, hookimpl
from edgelid_plugins.recognizers.neural.recognizer import NeuralRecognizer
from edgelid_plugins.recognizers.phone_loop import PhoneLoop
from edgelid_plugins.recognizers.word_loop import WordLoop


@hookimpl
def edgelid_recognizers() -> Factories:
    return {
        "neural": NeuralRecognizer,
        "phone-loop": PhoneLoop,
        "word-loop": WordLoop,
    }
