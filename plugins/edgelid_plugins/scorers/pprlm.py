"""Phone recognition followed by language modelling: scores the order of the decoded tokens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import SILENCE_TOKEN
from edgelid_plugins.scorers import ngrams

Weight = Annotated[float, Meta(ge=0)]

_BOUNDARY = 0  # also stands for any token never seen in fitting
_MAX_TOKENS = 200  # the tables grow with the cube
_MIN_PROBABILITY = 1e-9


class Pprlm(api.Scorer):
    """The mean log-probability of each recognizer's tokens under each language's n-grams."""

    class Settings(api.Settings):
        weights: tuple[Weight, Weight, Weight] = (0.1, 0.4, 0.5)
        """Of the unigram, the bigram and the trigram."""
        interpolation: Literal["linear", "log", "none"] = "linear"
        """With `none`, each order gives a score of its own."""
        smoothing: ngrams.Smoothing = "none"
        uniform_weight: Weight = 0.0
        additive: tuple[Weight, Weight, Weight] = (0.0, 0.0, 0.0)
        """Added to every probability of each order."""
        mean_divisor: Annotated[float, Meta(gt=0)] | None = None
        """Also add each model's mean probability divided by this."""
        silence: bool = True
        """Keep the decoder's silence tokens, if it gives any."""

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        decoded = [(example.inputs, example.language) for example in data.examples()]
        if unheard := sorted(set(self.languages) - {language for _, language in decoded}):
            raise api.EdgelidError(
                f"Stage {data.stage!r} has no clip in {unheard[0]!r}. Add clips or speakers."
            )
        counts = self.count(decoded)
        api.save_arrays(folder / "ngrams.npz", tokens=list(self._ids), counts=counts)

    def count(self, decoded: Sequence[tuple[Sequence[api.Hypotheses], str]]) -> np.ndarray:
        """Number the tokens, and count trigrams by recognizer and language."""
        known = [(_streams(inputs), name) for inputs, name in decoded if name in self.languages]
        tokens = {token for streams, _ in known for h in streams.values() for token in h.tokens}
        if len(tokens) > _MAX_TOKENS:
            raise api.EdgelidError(
                f"PPRLM got {len(tokens)} different tokens, over its limit of {_MAX_TOKENS}. "
                "Give it a phone decoder as its input."
            )
        self._number(sorted(tokens))
        counts = np.zeros((len(known[0][0]), len(self.languages), *[len(tokens) + 1] * 3), np.int32)
        for streams, language in known:
            for table, hypothesis in zip(counts, streams.values(), strict=True):
                np.add.at(table[self.languages.index(language)], self.trigrams(hypothesis), 1)
        return counts

    def load(self, folder: Path) -> None:
        arrays = api.load_arrays(folder / "ngrams.npz")
        self._number(arrays["tokens"].tolist())
        counts = arrays["counts"]
        tables = self.interpolate(self.probabilities(counts))
        self._tables = {name: np.broadcast_to(t, counts.shape) for name, t in tables.items()}

    def run(self, *decoded: api.Hypotheses) -> api.Scores:
        streams, values = _streams(decoded), {}
        for number, (name, hypothesis) in enumerate(streams.items()):
            trigrams = self.trigrams(hypothesis)
            for suffix, tables in self._tables.items():
                values[name + suffix] = tables[number][(slice(None), *trigrams)].mean(axis=1)
        return api.Scores(values, max(hypothesis.speech_s for hypothesis in streams.values()))

    def probabilities(self, counts: np.ndarray) -> list[np.ndarray]:
        """Each order's smoothed distribution plus its additive factor."""
        settings, trigrams = self.settings, counts.astype(np.float32)
        fixed = np.array(settings.additive) + settings.uniform_weight / counts.shape[-1]
        orders = ngrams.distributions(trigrams, settings.smoothing)
        if settings.mean_divisor:
            for order, seen in zip(orders, ngrams.counts_by_order(trigrams), strict=True):
                mean = order.mean(axis=(-3, -2, -1), keepdims=True, where=seen > 0)
                order += mean / settings.mean_divisor
        return [order + factor for order, factor in zip(orders, fixed.tolist(), strict=True)]

    def interpolate(self, orders: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """The log scores that each order's probabilities come to, by the end of their name."""
        weighted = list(zip(self.settings.weights, orders, strict=True))
        match self.settings.interpolation:
            case "linear":
                return {"": _log(np.asarray(sum(weight * order for weight, order in weighted)))}
            case "log":
                return {"": np.asarray(sum(weight * _log(order) for weight, order in weighted))}
            case "none":
                named = zip(ngrams.ORDER_NAMES, orders, strict=True)
                return {f".{name}": _log(order) for name, order in named}

    def trigrams(self, hypothesis: api.Hypothesis) -> tuple[np.ndarray, ...]:
        """The numbers of each token, the end included, and of the two before it."""
        dropped = None if self.settings.silence else SILENCE_TOKEN
        ids = [self._ids.get(token, _BOUNDARY) for token in hypothesis.tokens if token != dropped]
        padded = np.array([_BOUNDARY, _BOUNDARY, *ids, _BOUNDARY])
        return padded[:-2], padded[1:-1], padded[2:]

    def _number(self, tokens: Sequence[str]) -> None:
        self._ids = {token: number for number, token in enumerate(tokens, 1)}


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, _MIN_PROBABILITY))


def _streams(decoded: Sequence[api.Hypotheses]) -> dict[str, api.Hypothesis]:
    return {
        name if len(decoded) == 1 else f"{number}.{name}": hypothesis
        for number, hypotheses in enumerate(decoded, 1)
        for name, hypothesis in hypotheses.items()
    }
