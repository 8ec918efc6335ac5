"""The second paper's experiments: each gives the Spanish, English and balanced error."""

from collections.abc import Sequence
from pathlib import Path

from edgelid import api
from tools.paper_tables.decoding import Decoded, Decoders, Log
from tools.paper_tables.stacked import Judge, average, gaussian, path_scores

_DRAWS = 600


class WordSystem:
    """One recognizer's words, on the training clips and on the judging sets."""

    def __init__(self, decoders: Decoders, manifests: Sequence[Path]) -> None:
        self._training = _in_listed_proportions(decoders.on_training([], _DRAWS))
        self._judged = decoders.on_judging(manifests)
        self._judge = Judge(self._judged)

    def highest(self, part: str) -> tuple[float, ...]:
        return self._judge.errors(average(path_scores(self._judged, part)))

    def reweighted(self, factor: float) -> tuple[float, ...]:
        """The same paths, rescored with the LM weight multiplied by `factor`."""
        parts = path_scores(self._judged, "acoustic", "linguistic").values
        total = parts["acoustic"] + factor * parts["linguistic"]
        return self._judge.errors(average(api.Scores({"total": total}, 0)))

    def bayesian(self, *parts: str, priors: bool = False) -> tuple[float, ...]:
        classify = gaussian(
            path_scores(self._training, *parts),
            self._training,
            vector="absolute",
            covariance="full",
            shrinkage=0.0,
            priors=priors,
        )
        return self._judge.errors(classify(path_scores(self._judged, *parts), None))


def _in_listed_proportions(log: Log) -> list[Decoded]:
    """Draws are even by language, which would make the priors even too."""
    kept = []
    for language, count in log.listed.items():
        own = [clip for clip in log.clips if clip.language == language]
        kept += own[: round(len(own) * count / max(log.listed.values()))]
    return kept
