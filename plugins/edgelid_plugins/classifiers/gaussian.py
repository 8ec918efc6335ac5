"""The Gaussian classifier: a Gaussian, or a mixture of them, for each class's score vectors."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from edgelid import api
from edgelid_plugins.classifiers.calibration import CalibratedClassifier
from edgelid_plugins.classifiers.score_vector import Layout, score_vector, weight_vector

_MIN_VARIANCE = 1e-9
_MIN_CLIPS_PER_GAUSSIAN = 8


class GaussianClassifier(CalibratedClassifier):
    """By default a Gaussian per class over the differential scores, with one covariance for all."""

    class Settings(CalibratedClassifier.Settings):
        shrinkage: Annotated[float, Meta(ge=0, le=1)] = 0.1
        """How far a covariance is drawn towards its diagonal."""
        vector: Layout = "differential"
        covariance: Literal["shared", "diagonal", "full"] = "shared"
        measure: Literal["likelihood", "distance"] = "likelihood"
        """A distance is to the class's nearest Gaussian, however wide or rare that is."""
        gaussians: Annotated[int, Meta(gt=0)] = 1
        priors: bool = False
        """Favour the classes that are commoner in the fitting data."""
        weights: dict[str, Annotated[float, Meta(ge=0)]] = field(default_factory=dict)
        """By the end of a score's name, as in `trigram`. A weight divides that score's variance."""

    settings: Settings

    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        vectors = np.vstack([score_vector(s, self.settings.vector) for s in scores], dtype=float)
        classes = [self._clusters(vectors[labels == label], label) for label in np.unique(labels)]
        clusters = [cluster for own in classes for cluster in own]
        sizes = np.array([[len(cluster) for cluster in own] for own in classes])
        residuals = [cluster - cluster.mean(axis=0) for cluster in clusters]
        if self.settings.covariance == "shared":
            covariance = self._covariance(np.vstack(residuals))
        else:
            covariance = np.array([self._covariance(own) for own in residuals])
        return {
            "means": np.array([cluster.mean(axis=0) for cluster in clusters]),
            "precision": np.linalg.inv(covariance),
            "log_deviations": np.log(np.linalg.cholesky(covariance).diagonal(0, -2, -1)),
            "log_shares": np.log(sizes / sizes.sum(axis=1, keepdims=True)),
            "log_priors": np.log(sizes.sum(axis=1) / sizes.sum()),
        }

    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        settings, arrays = self.settings, self.arrays
        offsets = score_vector(scores, settings.vector)[..., None, :] - arrays["means"]
        weights = np.ones(offsets.shape[-1], np.float32)
        if settings.weights:
            weights = weight_vector(scores, settings.vector, settings.weights)
            offsets *= np.sqrt(weights)
        fits = -0.5 * np.einsum("...i,...ij,...j", offsets, arrays["precision"], offsets)
        is_likelihood = settings.measure == "likelihood"
        if is_likelihood and settings.covariance != "shared":
            fits -= arrays["log_deviations"] @ weights
        if settings.gaussians > 1:
            fits = fits.reshape(*fits.shape[:-1], -1, settings.gaussians)
            mixed = np.logaddexp.reduce(fits + arrays["log_shares"], axis=-1)
            fits = mixed if is_likelihood else fits.max(axis=-1)
        return fits + arrays["log_priors"] if settings.priors else fits

    def _clusters(self, vectors: np.ndarray, label: int) -> list[np.ndarray]:
        """One class's vectors, divided among its Gaussians."""
        from edgelid_plugins.classifiers.training.lloyd import lloyd_clusters

        size = self.settings.gaussians
        owners = lloyd_clusters(vectors, size, _MIN_CLIPS_PER_GAUSSIAN)
        if owners is None:
            raise api.EdgelidError(
                f"{len(vectors)} clips in {(*self.languages, api.OTHER)[label]!r} are too few for "
                f"{size} Gaussians. Add clips or draws, or ask for fewer."
            )
        return [vectors[owners == number] for number in range(size)]

    def _covariance(self, residuals: np.ndarray) -> np.ndarray:
        full = residuals.T @ residuals / len(residuals)
        shrinkage = 1 if self.settings.covariance == "diagonal" else self.settings.shrinkage
        return (
            full + shrinkage * (np.diag(full.diagonal()) - full) + _MIN_VARIANCE * np.eye(len(full))
        )
