"""The record of one labelled clip and what was said of it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from edgelid.corpus.clip import Clip
from edgelid.decision import OTHER, Decision, Status
from edgelid.languages import NO_SPEECH


class Mistake(StrEnum):
    WRONG_LANGUAGE = "wrong language"
    OTHER_NAMED = "other language named"
    NO_SPEECH_NAMED = "non-speech named"
    TAKEN_FOR_OTHER = "taken for another language"
    SPEECH_MISSED = "speech missed"
    UNANSWERED = "unanswered"


_MISTAKES = {
    Status.IDENTIFIED: Mistake.WRONG_LANGUAGE,
    Status.OTHER_LANGUAGE: Mistake.TAKEN_FOR_OTHER,
    Status.NO_SPEECH: Mistake.SPEECH_MISSED,
    Status.UNCERTAIN: Mistake.UNANSWERED,
}


@dataclass(frozen=True)
class Trial:
    set_name: str
    path: Path
    truth: str
    """One of the languages on offer, `other` or `no_speech`."""
    duration_s: float
    decision: Decision
    snr_db: float | None = None
    clip: Clip | None = None
    """As it was listed, if it was."""

    @property
    def is_known_language(self) -> bool:
        return self.truth not in (OTHER, NO_SPEECH)

    @property
    def is_labelled_by_model(self) -> bool:
        return self.clip is not None and self.clip.labelled_by == "model"

    @property
    def is_sorted_by_sink(self) -> bool:
        return self.clip is not None and self.clip.is_sorted_by_sink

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

    @property
    def mistake(self) -> Mistake | None:
        """What is wrong with the answer, if anything."""
        if self.is_known_language:
            return None if self.answer == self.truth else _MISTAKES[self.decision.status]
        if not self.decision.language:
            return None
        return Mistake.OTHER_NAMED if self.truth == OTHER else Mistake.NO_SPEECH_NAMED
