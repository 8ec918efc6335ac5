from edgelid.api import Factories, hookimpl
from edgelid_plugins.classifiers.gaussian import GaussianClassifier


@hookimpl
def edgelid_classifiers() -> Factories:
    return {
        "gaussian": GaussianClassifier,
    }
