from edgelid.api import Factories, hookimpl
from edgelid_plugins.classifiers.average import AverageClassifier
from edgelid_plugins.classifiers.gaussian import GaussianClassifier
from edgelid_plugins.classifiers.logistic import LogisticClassifier
from edgelid_plugins.classifiers.second_opinion import SecondOpinion
from edgelid_plugins.site.classifier import SiteCorrection
from edgelid_plugins.site.classifier_v1 import SiteCorrectionV1


@hookimpl
def edgelid_classifiers() -> Factories:
    return {
        "average": AverageClassifier,
        "gaussian": GaussianClassifier,
        "logistic": LogisticClassifier,
        "second-opinion": SecondOpinion,
        "site": SiteCorrection,
        "site-v1": SiteCorrectionV1,
    }
