"""A loop's search, carried on from piece to piece. Each piece holds what the best path gained."""

import itertools
from collections.abc import Sequence

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import SILENCE_TOKEN

# About a second of speech, after which the best path seldom changes its mind.
_UNSETTLED_FRAMES = 20


class TotalsStream(api.StageStream):
    """Gives no tokens, so it needs neither a lattice nor a trace back."""

    def __init__(self, viterbi: api.Viterbi, languages: Sequence[str]) -> None:
        self._viterbi = viterbi
        self._scores = viterbi.start()
        self._totals = dict.fromkeys(languages, 0.0)

    def feed(self, emissions: api.Emissions, is_last: bool = False) -> api.Hypotheses:
        self._viterbi.advance(self._scores, emissions.log_scores, itertools.repeat(self._scores))
        frames, gained = len(emissions.log_scores), {}
        for language, total in zip(self._totals, self._viterbi.at_ends(self._scores), strict=True):
            before = self._totals[language]
            self._totals[language] = total = _reached(total, before, is_last)
            gained[language] = api.Hypothesis((), frames, emissions.speech_s, total - before)
        return gained


class PathStream(api.StageStream):
    """Gives each token once it has settled, and the rest at the end."""

    def __init__(
        self, viterbi: api.Viterbi, languages: Sequence[str], tokens: Sequence[str]
    ) -> None:
        self._search = viterbi.search()
        self._paths = {language: _Path(viterbi.graph, tokens) for language in languages}
        self._unsettled: list[api.Floats] = []

    def feed(self, emissions: api.Emissions, is_last: bool = False) -> api.Hypotheses:
        self._search.feed(emissions.log_scores)
        log_scores = np.concatenate([*self._unsettled, emissions.log_scores])
        count = max(len(log_scores) - (0 if is_last else _UNSETTLED_FRAMES), 0)
        self._unsettled = [log_scores[count:]]
        best_paths = self._search.best_paths()
        settled = best_paths if is_last else self._search.settle(best_paths, count)
        return {
            language: api.Hypothesis(
                path.tokens_of(start),
                len(emissions.log_scores),
                emissions.speech_s,
                *path.gains(best, log_scores, count, is_last),
            )
            for (language, path), best, start in zip(
                self._paths.items(), best_paths, settled, strict=True
            )
        }


class _Path:
    """What has been given so far of one language's best path."""

    def __init__(self, graph: api.StateGraph, tokens: Sequence[str]) -> None:
        self._columns = graph.columns
        self._tokens = tokens
        self._last_token = ""
        self._total = self._acoustic = self._settled_acoustic = 0.0

    def tokens_of(self, settled: api.BestPath) -> tuple[str, ...]:
        heard = [self._last_token, *(self._tokens[label] for label in settled.labels)]
        self._last_token = heard[-1]
        pairs = itertools.pairwise(heard)
        return tuple(now for last, now in pairs if not last == now == SILENCE_TOKEN)

    def gains(
        self, best: api.BestPath, log_scores: api.Floats, settling: int, is_last: bool
    ) -> tuple[float, float]:
        """In its acoustic and its linguistic score."""
        emitted = log_scores[np.arange(len(best.states)), self._columns[best.states]]
        total, acoustic = self._total, self._acoustic
        self._total = _reached(best.score, total, is_last)
        self._acoustic = self._settled_acoustic + float(emitted.sum())
        self._settled_acoustic += float(emitted[:settling].sum())
        return self._acoustic - acoustic, self._total - total - (self._acoustic - acoustic)


def _reached(total: float, before: float, is_last: bool) -> float:
    """The first few frames may be too few for any path."""
    return total if is_last or total > -np.inf else before
