"""Corrects a model's answers with what a site's own clips show."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.site.correction import (
    SiteSettings,
    correction,
    original_row,
    trust_in,
    vector_of,
)
from edgelid_plugins.site.wiring import site_stages


class SiteCorrection(api.SiteClassifier):
    """The original probabilities, moved only as far as a site's clips justify.

    Its inputs are the original classifier, then any scorers.
    """

    Settings = SiteSettings  # type: ignore[assignment]
    settings: SiteSettings

    @classmethod
    def wiring(
        cls, stages: Sequence[api.StageSpec], outputs: api.StageOutputs, words: Sequence[str]
    ) -> list[api.StageSpec]:
        return site_stages(stages, outputs, words)

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        from edgelid_plugins.site.training.fit import fit_site

        api.save_arrays(folder / "site.npz", **fit_site(examples, self.languages, self.settings))

    def load(self, folder: Path) -> None:
        self._arrays = api.load_arrays(folder / "site.npz")
        self._centres = np.split(self._arrays["centre"], self._arrays["widths"].cumsum()[:-1])

    def run(self, original: api.Probabilities, *scores: api.Scores) -> api.Probabilities:
        if not original:
            return {}
        arrays, settings, heard = self._arrays, self.settings, self._arrays["heard"]
        logs = original_row(original, self.languages, settings.min_probability)
        likeness = trust_in(scores, settings) * self._centred(scores) @ arrays["probe"]
        regression = correction(logs[None, heard], likeness[None], settings.spreads)
        corrected = np.zeros(len(logs))
        [corrected[heard]] = np.exp(regression.log_probabilities(arrays["weights"]))
        # A site's clips show one or two other languages at most. The original knows the rest.
        shares, named = np.exp(logs), heard[heard < len(self.languages)]
        odds = arrays["unheard_weight"] * shares[-1] / shares[named].sum()
        corrected[-1] += odds * corrected[named].sum()
        # A language without clips keeps the probability that it had.
        moved = [*named, -1]
        shares[moved] = shares[moved].sum() * corrected[moved] / corrected.sum()
        shares /= shares.sum()
        return dict(zip((*self.languages, api.OTHER), shares.tolist(), strict=True))

    def _centred(self, scores: Sequence[api.Scores]) -> np.ndarray:
        """A scorer that is switched off, for want of its languages, says nothing."""
        pairs = zip(map(vector_of, scores), self._centres, strict=True)
        return np.concatenate([v - c if len(v) == len(c) else 0 * c for v, c in pairs])
