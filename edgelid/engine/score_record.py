"""Each scorer's output over time, from which any stretch can be judged without running a stage."""

import functools
import math
from collections.abc import Iterable
from dataclasses import replace

from edgelid.plugin.evidence import Scores


class ScoreRecord:
    def __init__(self, scorers: Iterable[str]) -> None:
        self._entries: dict[str, list[Scores]] = {name: [] for name in scorers}
        self._totals: dict[str, Scores] = {}

    def add(self, scorer: str, scores: Scores) -> None:
        """Entries come in order of time."""
        self._entries[scorer].append(scores)
        total = self._totals.get(scorer)
        self._totals[scorer] = total.pooled_with(scores) if total else scores

    def between(self, scorer: str, start_s: float = 0, end_s: float = math.inf) -> Scores | None:
        """The pooled scores. An entry that lies partly in the stretch counts in part."""
        total = self._totals.get(scorer)
        if total is None or (start_s <= total.start_s and total.end_s <= end_s):
            return total
        parts = [part for each in self._entries[scorer] if (part := _part(each, start_s, end_s))]
        return functools.reduce(Scores.pooled_with, parts) if parts else None


def _part(scores: Scores, start_s: float, end_s: float) -> Scores | None:
    if start_s <= scores.start_s and scores.end_s <= end_s:
        return scores
    start_s, end_s = max(start_s, scores.start_s), min(end_s, scores.end_s)
    if end_s <= start_s:
        return None
    share = (end_s - start_s) / (scores.end_s - scores.start_s)
    return replace(scores, speech_s=share * scores.speech_s, start_s=start_s, end_s=end_s)
