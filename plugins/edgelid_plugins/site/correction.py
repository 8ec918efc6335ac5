"""What fitting and running the site classifier share: its settings, inputs and regression."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from edgelid import api
from edgelid_plugins.classifiers.regression import Regression, log_softmax

Positive = Annotated[float, Meta(gt=0)]


class Spreads(api.Settings):
    """How far each kind of weight is expected to move from the original model."""

    bias: float = 0.4
    sharpness: float = 0.3
    likeness: float = 4.0
    unheard: float = 0.7
    """The bias of languages without clips. Nothing shows what moving it costs, so it is small."""
    added: float = 3.0
    """The same, where the original takes one of the site's own languages for `other`."""


class SiteSettings(api.Settings):
    spreads: Spreads = field(default_factory=Spreads)
    ridge: Positive = 0.005
    min_gain: Annotated[float, Meta(ge=0)] = 3.0
    """In nats over all the clips. A change that gains less is not made."""
    min_probability: Positive = 1e-6
    """Or no evidence could outweigh an original model that is sure, and wrong."""
    trusted_speech_s: Positive = 8.0
    typical_speech_s: Positive = 3.0


def correction(original: np.ndarray, likeness: np.ndarray, spreads: Spreads) -> Regression:
    """Chooses among the classes that have clips: a column each, and a row for each example.

    Its weights are a bias for each class, then the original's sharpness, then the likeness's.
    """
    start, (rows, classes) = log_softmax(original), original.shape
    design = np.empty((rows, classes, classes + 2))
    design[..., :-2] = spreads.bias * np.eye(classes)
    design[..., -2] = spreads.sharpness * start
    design[..., -1] = spreads.likeness * likeness
    return Regression(start, design)


def original_row(given: api.Probabilities, languages: Sequence[str], floor: float) -> np.ndarray:
    """Log-probabilities of the site's languages, then of `other`.

    `other`, and any language that is not given, gets the mean of the classes that the site lacks.
    """
    rest = [share for name, share in given.items() if name not in languages] or [*given.values()]
    unknown = sum(rest) / len(rest)
    shares = [given.get(name, unknown) for name in languages] + [unknown]
    return np.log(np.maximum(np.divide(shares, sum(shares)), floor))


def vector_of(scores: api.Scores) -> np.ndarray:
    return np.concatenate([[], *(scores.values[name] for name in sorted(scores.values))])


def trust_in(scores: Sequence[api.Scores], settings: SiteSettings) -> float:
    """Averages over more speech count for more."""
    speech_s = min(max(each.speech_s for each in scores), settings.trusted_speech_s)
    return (speech_s / settings.typical_speech_s) ** 0.5
