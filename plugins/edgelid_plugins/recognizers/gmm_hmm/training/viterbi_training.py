"""Viterbi training from a flat start: align, re-estimate, split, and optionally tie."""

from collections.abc import Iterator, Sequence

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.gmm_hmm.moments import with_moments
from edgelid_plugins.recognizers.gmm_hmm.topology import HmmTopology, context_independent_columns
from edgelid_plugins.recognizers.gmm_hmm.training.mixture import Mixture
from edgelid_plugins.recognizers.gmm_hmm.training.state_tree import StateTrees
from edgelid_plugins.recognizers.gmm_hmm.training.utterance import Pronunciations, Utterance

FRAMES_PER_GAUSSIAN = 20
_VARIANCE_FLOOR = 0.03  # as a share of the variance of all frames
# The first passes take the shortest clips, which are cheap and cannot be far misaligned.
_FLAT_START_FRAMES = 80_000
_FLAT_START_SIZES = (1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 4, 4)
_UNUSED_LOG_WEIGHT = -1e9
_MAX_PHONES = 200  # the table of triphones grows with the cube


class HmmTraining:
    def __init__(self, examples: Sequence[tuple[api.Floats, Pronunciations]], label: str) -> None:
        """Examples without words teach the silence model. `label` names the progress bar."""
        ways = (way for _, words in examples for variants in words for way in variants)
        self.phones = sorted({phone for way in ways for phone in way})
        if len(self.phones) > _MAX_PHONES:
            raise api.EdgelidError(
                f"Stage {label!r} has {len(self.phones)} phones, over the limit of {_MAX_PHONES}. "
                "Check that the lexicon has a space between each two."
            )
        self._label = label
        self._untied = HmmTopology.untied(self.phones)
        self._utterances = [Utterance(frames, words, self._untied) for frames, words in examples]
        sums = sum(with_moments(u.frames).sum(axis=0, dtype=np.float64) for u in self._utterances)
        self._global = Mixture.from_sums(np.atleast_2d(sums), np.array(1e-8))
        self._min_variance = _VARIANCE_FLOOR * self._global.variances[0]
        self._retie(context_independent_columns(self.phones))

    def train(self, gaussians: int, tied_states: int) -> None:
        """With no `tied_states`, the model stays context-independent."""
        speech = sorted((u for u in self._utterances if u.is_speech), key=lambda u: len(u.frames))
        lengths = np.cumsum([len(utterance.frames) for utterance in speech])
        shortest = speech[: np.searchsorted(lengths, _FLAT_START_FRAMES) + 1]
        for size in _FLAT_START_SIZES:
            self._estimate(shortest, min(size, gaussians))
            self._align(shortest)
        self._align(self._utterances)
        self._estimate(self._utterances, min(_FLAT_START_SIZES[-1], gaussians))
        self._align(self._utterances)
        if tied_states:
            self._tie(tied_states, gaussians * FRAMES_PER_GAUSSIAN)
        self._estimate(self._utterances, gaussians)
        self._align(self._utterances)
        self._estimate(self._utterances, gaussians)

    def linear_forms(self) -> np.ndarray:
        """Shaped (Gaussians, states, moments). States with fewer Gaussians are padded."""
        shape = (max(map(len, self.mixtures)), len(self.mixtures), 2 * len(self._min_variance) + 1)
        forms = np.zeros(shape, np.float32)
        forms[..., 0] = _UNUSED_LOG_WEIGHT
        for state, mixture in enumerate(self.mixtures):
            forms[: len(mixture), state] = mixture.linear_form()
        return forms

    def _retie(self, columns: np.ndarray) -> None:
        self.columns = columns
        self._tying = HmmTopology(self.phones, columns).columns.ravel()
        self.mixtures = [self._global] * (columns.max() + 1)

    def _align(self, utterances: Sequence[Utterance]) -> None:
        forms = self.linear_forms()
        for utterance in api.with_progress(utterances, f"{self._label}: align", len(utterances)):
            utterance.align(forms, self._tying)

    def _estimate(self, utterances: Sequence[Utterance], gaussians: int) -> None:
        """Grow each state's mixture as near to `gaussians` as its frames allow."""
        for state, moments in _moments_by_state(utterances, self._tying):
            if size := min(gaussians, len(moments) // FRAMES_PER_GAUSSIAN):
                self.mixtures[state] = self.mixtures[state].grown(
                    size, moments, self._min_variance, FRAMES_PER_GAUSSIAN // 2
                )

    def _tie(self, states: int, min_frames: int) -> None:
        untied = self._untied.columns
        by_state = _moments_by_state(self._utterances, untied.ravel())
        sums = {state: moments.sum(axis=0, dtype=np.float64) for state, moments in by_state}
        trees = StateTrees(
            untied.shape, np.array(list(sums)), np.array(list(sums.values())), self._min_variance
        )
        self._retie(trees.columns(states, min_frames))


def _moments_by_state(
    utterances: Sequence[Utterance], tying: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    frames = np.concatenate([utterance.frames for utterance in utterances])
    states = tying[np.concatenate([utterance.states for utterance in utterances])]
    order = np.argsort(states, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(states[order])) + 1):
        yield int(states[rows[0]]), with_moments(frames[rows])
