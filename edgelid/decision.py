"""What the engine says about a stretch of audio."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

OTHER = "other"
"""The class of every language that a model does not name."""
MANY_CLASSES = 10
"""Above this, output lists only the likeliest classes."""
_LISTED_OF_MANY = 5
_SHOWN_RUNNER_UP = 0.1


class Status(StrEnum):
    IDENTIFIED = "identified"
    UNCERTAIN = "uncertain"
    OTHER_LANGUAGE = "other_language"
    NO_SPEECH = "no_speech"


def percent(probability: float) -> str:
    """Rounded down, so that it claims neither certainty nor a threshold that it missed."""
    return f"{min(int(round(100 * probability, 4)), 99)}%"


@dataclass(frozen=True)
class Decision:
    start_s: float
    end_s: float
    final: bool
    status: Status
    language: str | None = None
    """None unless the status is `identified`."""
    confidence: float = 0.0
    """The probability of the likeliest class."""
    probabilities: dict[str, float] = field(default_factory=dict)
    """Empty for `no_speech`."""
    explanation: dict[str, Any] | None = None
    """Scores and recognised tokens by stage, when the engine was loaded with `explain`."""
    seconds_by_language: dict[str, float] = field(default_factory=dict)
    """Longest first. Empty unless this is a whole recording that holds several languages."""

    @property
    def likeliest(self) -> str | None:
        """The class that `confidence` belongs to, whatever the status."""
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)

    @property
    def runner_up(self) -> str | None:
        """The second likeliest class."""
        return next(iter(self._ranked()[1:]), None)

    @property
    def listed_probabilities(self) -> dict[str, float]:
        """All of `probabilities` if they are few. Of many, the five likeliest in order."""
        if len(self.probabilities) <= MANY_CLASSES:
            return self.probabilities
        return {name: self.probabilities[name] for name in self._ranked()[:_LISTED_OF_MANY]}

    def summary(self) -> str:
        """For people: `es 99%`, `uncertain (es 61%)`, `no 58% or nn 37%`, `es 38 s, en 26 s`."""
        if seconds := self.seconds_by_language:
            return ", ".join(f"{name} {each_s:.0f} s" for name, each_s in seconds.items())
        if not self.probabilities:
            return self.status.value
        shares = percent(self.confidence)
        second = self.runner_up if len(self.probabilities) > MANY_CLASSES else None
        if second and self.probabilities[second] >= _SHOWN_RUNNER_UP:
            shares += f" or {second} {percent(self.probabilities[second])}"
        if self.status is Status.UNCERTAIN:
            return f"{self.status.value} ({self.likeliest} {shares})"
        return f"{self.language or self.status.value} {shares}"

    def to_json(self) -> dict[str, Any]:
        explanation = {} if self.explanation is None else {"explanation": self.explanation}
        seconds = {name: round(each_s, 2) for name, each_s in self.seconds_by_language.items()}
        return {
            "start_s": round(self.start_s, 2),
            "end_s": round(self.end_s, 2),
            "final": self.final,
            "status": self.status.value,
            "language": self.language,
            "confidence": round(self.confidence, 4),
            "probabilities": {name: round(p, 4) for name, p in self.listed_probabilities.items()},
            **({"seconds_by_language": seconds} if seconds else {}),
            **explanation,
        }

    def _ranked(self) -> list[str]:
        return sorted(self.probabilities, key=self.probabilities.__getitem__, reverse=True)
