"""Each scorer's output over time, from which any stretch can be judged without running a stage."""

import bisect
import functools
from collections.abc import Iterable
from dataclasses import replace

from edgelid.plugin.evidence import Scores


class ScoreRecord:
    """Of one scorer."""

    def __init__(self) -> None:
        self._entries: list[Scores] = []
        self._totals: list[Scores] = []
        """Each entry, pooled with all those before it."""

    def add(self, scores: Scores) -> None:
        """Entries come in order of time."""
        self._entries.append(scores)
        self._totals.append(self._totals[-1].pooled_with(scores) if self._totals else scores)

    def between(self, start_s: float, end_s: float) -> Scores | None:
        """The pooled scores. An entry that lies partly in the stretch counts in part."""
        first = bisect.bisect_right(self._entries, start_s, key=lambda entry: entry.end_s)
        last = bisect.bisect_right(self._entries, end_s, key=lambda entry: entry.end_s)
        whole = (
            self._totals[last - 1 : last] if first == 0 == start_s else self._entries[first:last]
        )
        return pooled(
            _part(each, start_s, end_s) for each in whole + self._entries[last : last + 1]
        )


def pooled(parts: Iterable[Scores | None]) -> Scores | None:
    known = [part for part in parts if part]
    return functools.reduce(Scores.pooled_with, known) if known else None


def _part(scores: Scores, start_s: float, end_s: float) -> Scores | None:
    if start_s <= scores.start_s and scores.end_s <= end_s:
        return scores
    start_s, end_s = max(start_s, scores.start_s), min(end_s, scores.end_s)
    if end_s <= start_s:
        return None
    share = (end_s - start_s) / (scores.end_s - scores.start_s)
    return replace(scores, speech_s=share * scores.speech_s, start_s=start_s, end_s=end_s)
