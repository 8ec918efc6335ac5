"""Turns a classifier's probabilities into an answer."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from edgelid.decision import MANY_CLASSES, OTHER, Decision, Status
from edgelid.errors import EdgelidError
from edgelid.languages import known_as, language_code
from edgelid.model.bundle import read_index
from edgelid.model.shipped import shipped_models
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
    neighbours: Sequence[Sequence[str]] = ()
    """Groups of languages so alike that doubt within one is no reason to be `uncertain`."""

    @classmethod
    def for_model(
        cls,
        spec: ModelSpec,
        languages: Iterable[str] | None,
        priors: Mapping[str, float] | None,
        min_confidence: float | None = None,
    ) -> "Policy":
        known = (*spec.languages, OTHER)

        def code_of(typed: str) -> str:
            return known_as(language_code(typed), known)

        weights = spec.priors | {code_of(name): weight for name, weight in (priors or {}).items()}
        typed = languages.split(",") if isinstance(languages, str) else languages
        allowed = set(known) if typed is None else set(map(code_of, typed))
        if unknown := sorted({*weights, *allowed} - set(known)):
            remedy = _remedy(known, {*weights, *allowed})
            raise EdgelidError(f"The model does not know {unknown[0]!r}. {remedy}")
        if not allowed - {OTHER} or not all(0 < weight < math.inf for weight in weights.values()):
            raise EdgelidError("Name at least one language, and give only priors above zero.")
        if len(allowed) == 1:
            allowed.add(OTHER)  # a choice of one would be certain whatever was said
        threshold = spec.min_confidence if min_confidence is None else min_confidence
        if not 0 <= threshold <= 1:
            raise EdgelidError(f"min_confidence cannot be {threshold}. Give 0 to 1, such as 0.8.")
        answers = tuple(name for name in known if name in allowed)
        # A site that names two neighbours needs them told apart.
        return cls(threshold, weights, answers, spec.neighbours if typed is None else ())

    def decide(self, raw: Probabilities, start_s: float, end_s: float, final: bool) -> Decision:
        if not raw:
            return Decision(start_s, end_s, final, Status.NO_SPEECH)
        probabilities = self._weighed(raw)
        likeliest = max(probabilities, key=probabilities.__getitem__)
        alike = next((group for group in self.neighbours if likeliest in group), [likeliest])
        if sum(probabilities.get(name, 0.0) for name in alike) < self.min_confidence:
            status = Status.UNCERTAIN
        else:
            status = Status.OTHER_LANGUAGE if likeliest == OTHER else Status.IDENTIFIED
        language = likeliest if status is Status.IDENTIFIED else None
        confidence = probabilities[likeliest]
        return Decision(start_s, end_s, final, status, language, confidence, probabilities)

    def _weighed(self, raw: Probabilities) -> Probabilities:
        """The languages left out share one prior, or their sheer number would make them likely."""
        offered = set(self.answers)
        left_out = raw.keys() - offered - {OTHER}
        shared_prior = 1.0 if OTHER in raw else self.priors.get(OTHER, 1.0)
        weighted: Probabilities = {}
        for name, probability in raw.items():
            share = max(probability, _MIN_PROBABILITY) * self.priors.get(name, 1.0)
            if name in offered:
                weighted[name] = weighted.get(name, 0.0) + share
            elif OTHER in offered:
                weighted[OTHER] = weighted.get(OTHER, 0.0) + share * shared_prior / len(left_out)
        if OTHER in weighted:
            weighted[OTHER] = weighted.pop(OTHER)  # it is listed last
        total = sum(weighted.values())
        return {name: share / total for name, share in weighted.items()}


def _remedy(known: Sequence[str], wanted: Collection[str]) -> str:
    if len(known) > MANY_CLASSES:
        return "`edgelid models` lists the languages of the shipped models."
    choice = f"Choose from: {', '.join(known)}."
    for name, folder in shipped_models().items():
        theirs = (*read_index(folder).languages, OTHER)
        if all(known_as(code, theirs) in theirs for code in wanted):
            return f"{choice} Or use the model that does: --model {name}"
    return choice
