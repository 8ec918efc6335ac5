"""The record of one labelled clip and what was said of it."""

from dataclasses import dataclass
from pathlib import Path

from edgelid.decision import OTHER, Decision
from edgelid.languages import NO_SPEECH


@dataclass(frozen=True)
class Trial:
    set_name: str
    path: Path
    truth: str
    """One of the languages on offer, `other` or `no_speech`."""
    duration_s: float
    decision: Decision
    snr_db: float | None = None

    @property
    def is_known_language(self) -> bool:
        return self.truth not in (OTHER, NO_SPEECH)

    @property
    def choice(self) -> str | None:
        """The likeliest named language, whatever the status. None for `no_speech`."""
        named = {name: p for name, p in self.decision.probabilities.items() if name != OTHER}
        return max(named, key=named.__getitem__, default=None)

    @property
    def truth_probability(self) -> float:
        if not self.decision.probabilities:
            return float(self.truth == NO_SPEECH)
        return self.decision.probabilities.get(self.truth, 0.0)

    @property
    def answer(self) -> str:
        """What a console is told: the language, or else the status."""
        return self.decision.language or self.decision.status.value
