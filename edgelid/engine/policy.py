"""Turns a classifier's probabilities into an answer."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from edgelid.decision import OTHER, Decision, Status
from edgelid.errors import EdgelidError
from edgelid.languages import language_code
from edgelid.model.spec import ModelSpec
from edgelid.plugin.evidence import Probabilities

# Keeps an answer possible when the only likely class is one that the user ruled out.
_MIN_PROBABILITY = 1e-30


@dataclass(frozen=True)
class Policy:
    min_confidence: float
    priors: Mapping[str, float]
    """Relative weights of the classes, where not 1."""
    answers: Collection[str]
    """The classes on offer. The rest count as `other` if that is on offer, or else not at all."""

    @classmethod
    def for_model(
        cls,
        spec: ModelSpec,
        languages: Iterable[str] | None,
        priors: Mapping[str, float] | None,
        min_confidence: float | None = None,
    ) -> "Policy":
        known = (*spec.languages, OTHER)
        weights = spec.priors | {language_code(name): w for name, w in (priors or {}).items()}
        typed = languages.split(",") if isinstance(languages, str) else languages
        allowed = set(known) if typed is None else {language_code(name) for name in typed}
        if unknown := sorted({*weights, *allowed} - set(known)):
            raise EdgelidError(
                f"The model does not know {unknown[0]!r}. Choose from: {', '.join(known)}."
            )
        if not allowed - {OTHER} or not all(0 < weight < math.inf for weight in weights.values()):
            raise EdgelidError("Name at least one language, and give only priors above zero.")
        if len(allowed) == 1:
            allowed.add(OTHER)  # a choice of one would be certain whatever was said
        threshold = spec.min_confidence if min_confidence is None else min_confidence
        if not 0 <= threshold <= 1:
            raise EdgelidError(f"min_confidence cannot be {threshold}. Give 0 to 1, such as 0.8.")
        return cls(threshold, weights, allowed)

    def decide(self, raw: Probabilities, start_s: float, end_s: float, final: bool) -> Decision:
        if not raw:
            return Decision(start_s, end_s, final, Status.NO_SPEECH)
        weighted: Probabilities = {}
        for name, probability in raw.items():
            answer = name if name in self.answers else OTHER
            if answer in self.answers:
                share = max(probability, _MIN_PROBABILITY) * self.priors.get(name, 1.0)
                weighted[answer] = weighted.get(answer, 0.0) + share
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
