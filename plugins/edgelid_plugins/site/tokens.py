"""Scores a class by how its clips sounded at one site."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from edgelid import api

_POOLED_NGRAMS = 2000
"""Each class's counts are padded with this many n-grams in the proportions of all classes."""


class SiteTokens(api.Adaptable, api.Scorer):
    """How much likelier the decoders' tokens and token pairs are in each class than in all.

    It needs no transcripts, and learns any class that has clips.
    """

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        counters = {name: Counter[str]() for name in (*self.languages, api.OTHER)}
        for example in examples:
            counters[example.language].update(_ngrams(example.inputs))
        ngrams = sorted(set().union(*counters.values()))
        counts = np.array([[counter.get(g, 0) for g in ngrams] for counter in counters.values()])
        totals = counts.sum(axis=1, keepdims=True)
        pooled = (counts / totals.clip(1)).sum(axis=0) / np.count_nonzero(totals)
        log_ratios = np.log((counts / pooled + _POOLED_NGRAMS) / (totals + _POOLED_NGRAMS))
        api.save_arrays(
            folder / "tokens.npz",
            classes=list(counters),
            ngrams=ngrams,
            log_ratios=log_ratios.T.astype(np.float32),
        )

    def load(self, folder: Path) -> None:
        arrays = api.load_arrays(folder / "tokens.npz")
        self._classes, self._log_ratios = arrays["classes"].tolist(), arrays["log_ratios"]
        self._rows = {ngram: row for row, ngram in enumerate(arrays["ngrams"].tolist())}

    def run(self, *inputs: api.Hypotheses | api.Scores) -> api.Scores:
        ngrams = _ngrams(inputs)
        rows = [self._rows[ngram] for ngram in ngrams if ngram in self._rows]
        means = self._log_ratios[rows].sum(axis=0) / max(len(ngrams), 1)
        speech_s = max((best.speech_s for best in _hypotheses(inputs)), default=0.0)
        return api.Scores(dict(zip(self._classes, means[:, None], strict=True)), speech_s)


def _hypotheses(inputs: Sequence[api.Hypotheses | api.Scores]) -> list[api.Hypothesis]:
    decoded = [each for each in inputs if not isinstance(each, api.Scores)]
    return [best for hypotheses in decoded for best in hypotheses.values()]


def _ngrams(inputs: Sequence[api.Hypotheses | api.Scores]) -> list[str]:
    ngrams = []
    for stream, best in enumerate(_hypotheses(inputs)):
        singles = [f"{stream} {token}" for token in best.tokens]
        ngrams += singles + [f"{first} {second}" for first, second in pairwise(singles)]
    return ngrams
