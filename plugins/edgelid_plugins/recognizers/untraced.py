"""A hypothesis whose path is found only if it is asked for."""

from collections.abc import Callable
from typing import Any

from edgelid import api


def _traced(name: str) -> Any:
    return property(lambda self: getattr(self._decode()[self._language], name))


class UntracedHypothesis(api.Hypothesis):
    _total: float
    tokens, acoustic, linguistic = _traced("tokens"), _traced("acoustic"), _traced("linguistic")

    def __init__(
        self,
        total: float,
        emissions: api.Emissions,
        language: str,
        decode: Callable[[], api.Hypotheses],
    ) -> None:
        known = {"frames": len(emissions.log_scores), "speech_s": emissions.speech_s}
        vars(self).update(known, _total=total, _language=language, _decode=decode)

    @property
    def total(self) -> float:
        return self._total

    def __reduce__(self) -> tuple[Any, ...]:
        """Travels between processes as a plain hypothesis."""
        fields = (self.tokens, self.frames, self.speech_s, self.acoustic, self.linguistic)
        return api.Hypothesis, fields
