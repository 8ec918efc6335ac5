"""Turns a classifier's probabilities into an answer."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from edgelid.decision import OTHER, Decision, Status
from edgelid.errors import EdgelidError
from edgelid.evidence import Probabilities
from edgelid.languages import language_code
from edgelid.model_spec import ModelSpec

# Keeps an answer possible when the only likely class is one that the user ruled out.
_MIN_PROBABILITY = 1e-30


@dataclass(frozen=True)
class Policy:
    min_confidence: float
    priors: Mapping[str, float]
    """Relative weights of the classes that may be answered."""

    @classmethod
    def for_model(
        cls, spec: ModelSpec, languages: Iterable[str] | None, priors: Mapping[str, float] | None
    ) -> "Policy":
        known = (*spec.languages, OTHER)
        weights = spec.priors | {language_code(name): w for name, w in (priors or {}).items()}
        allowed = set(known) if languages is None else {language_code(name) for name in languages}
        if unknown := sorted({*weights, *allowed} - set(known)):
            raise EdgelidError(
                f"The model does not know {unknown[0]!r}. Choose from: {', '.join(known)}."
            )
        if not allowed - {OTHER} or not all(0 < weight < math.inf for weight in weights.values()):
            raise EdgelidError("Name at least one language, and give only priors above zero.")
        if len(allowed) == 1:
            allowed.add(OTHER)  # a choice of one would be certain whatever was said
        return cls(spec.min_confidence, {n: weights.get(n, 1.0) for n in known if n in allowed})

    def decide(self, raw: Probabilities, start_s: float, end_s: float, final: bool) -> Decision:
        if not raw:
            return Decision(start_s, end_s, final, Status.NO_SPEECH)
        weighted: Probabilities = {}
        for name, probability in raw.items():
            name = name if name in self.priors else OTHER
            if name in self.priors:
                share = max(probability, _MIN_PROBABILITY) * self.priors[name]
                weighted[name] = weighted.get(name, 0.0) + share
        total = sum(weighted.values())
        probabilities = {name: share / total for name, share in weighted.items()}
        likeliest = max(probabilities, key=probabilities.__getitem__)
        confidence = probabilities[likeliest]
        if confidence < self.min_confidence:
            status = Status.UNCERTAIN
        else:
            status = Status.OTHER_LANGUAGE if likeliest == OTHER else Status.IDENTIFIED
        language = likeliest if status is Status.IDENTIFIED else None
        return Decision(start_s, end_s, final, status, language, confidence, probabilities)
