"""Phone recognition followed by language modelling: scores the order of the decoded tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api

_BOUNDARY = 0  # also stands for any token never seen in fitting


class Pprlm(api.Scorer):
    """The mean log-probability of each recognizer's tokens under each language's n-grams."""

    class Settings(api.Settings):
        weights: tuple[float, float, float] = (0.1, 0.4, 0.5)

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        decoded = [
            (self.languages.index(example.language), _streams(example.inputs))
            for example in data.examples()
            if example.language in self.languages
        ]
        names = list(decoded[0][1])
        tokens = sorted({t for _, streams in decoded for h in streams.values() for t in h.tokens})
        self._ids = {token: number for number, token in enumerate(tokens, 1)}
        counts = np.zeros((len(names), len(self.languages), *[len(tokens) + 1] * 3), np.int32)
        for language, streams in decoded:
            for stream, hypothesis in enumerate(streams.values()):
                np.add.at(counts[stream, language], self._trigrams(hypothesis.tokens), 1)
        api.save_arrays(folder / "ngrams.npz", tokens=tokens, counts=counts)

    def load(self, folder: Path) -> None:
        arrays = api.load_arrays(folder / "ngrams.npz")
        self._ids = {token: number for number, token in enumerate(arrays["tokens"].tolist(), 1)}
        trigrams = arrays["counts"].astype(np.float32)
        bigrams = trigrams.sum(axis=-3, keepdims=True)
        unigrams = bigrams.sum(axis=-2, keepdims=True) + 1
        orders = zip(self.settings.weights, (unigrams, bigrams, trigrams), strict=True)
        mixture = sum(w * n / n.sum(axis=-1, keepdims=True).clip(1) for w, n in orders)
        self._log_probabilities = np.log(mixture)

    def run(self, *decoded: api.Hypotheses) -> api.Scores:
        streams = _streams(decoded)
        values = {
            name: table[(slice(None), *self._trigrams(hypothesis.tokens))].mean(axis=1)
            for (name, hypothesis), table in zip(
                streams.items(), self._log_probabilities, strict=True
            )
        }
        return api.Scores(values, max(hypothesis.speech_s for hypothesis in streams.values()))

    def _trigrams(self, tokens: Sequence[str]) -> tuple[np.ndarray, ...]:
        ids = np.array(
            [_BOUNDARY] * 2 + [self._ids.get(t, _BOUNDARY) for t in tokens] + [_BOUNDARY]
        )
        return ids[:-2], ids[1:-1], ids[2:]


def _streams(decoded: Sequence[api.Hypotheses]) -> dict[str, api.Hypothesis]:
    return {
        name if len(decoded) == 1 else f"{number}.{name}": hypothesis
        for number, hypotheses in enumerate(decoded, 1)
        for name, hypothesis in hypotheses.items()
    }
