import itertools
from pathlib import Path

import numpy as np

from edgelid import api

MAX_FRAMES = 100_000


class GmmTokenizer(api.Recognizer):
    """Each frame's token is the number of its best Gaussian. It needs no transcripts."""

    class Settings(api.Settings):
        gaussians: int = 64

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        from sklearn.mixture import GaussianMixture  # here, so that only training waits for it

        frames = np.concatenate([example.inputs[0].frames for example in data.examples()])
        gmm = GaussianMixture(
            self.settings.gaussians, covariance_type="diag", random_state=data.seed
        )
        gmm.fit(frames[:: len(frames) // MAX_FRAMES + 1].astype(float))
        api.save_arrays(
            folder / "gmm.npz", weights=gmm.weights_, means=gmm.means_, variances=gmm.covariances_
        )

    def load(self, folder: Path) -> None:
        self.gmm = api.load_arrays(folder / "gmm.npz")

    def run(self, features: api.Features) -> api.Hypotheses:
        means, variances = self.gmm["means"], self.gmm["variances"]
        distances = (features.frames[:, None] - means) ** 2 / variances + np.log(variances)
        best = (np.log(self.gmm["weights"]) - distances.sum(axis=2) / 2).argmax(axis=1)
        tokens = tuple(str(number) for number, _repeats in itertools.groupby(best))
        return {"gmm": api.Hypothesis(tokens, len(best), speech_s=len(best) * features.frame_s)}
