"""Says any phones in real voices, by joining the longest runs of them that were ever recorded."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from edgelid import api
from edgelid.training import effects
from tools.synthesis.alignment import PAUSE, AlignedRecording

_MAX_RUN_PHONES = 6
_MAX_PHONE_S = 0.22  # a longer one is probably misaligned
_MAX_HALF_PAUSE_S = 0.12
_FADE_S = 0.008
# In the units of the distance between voices: what a phone more in one run is worth, and chance.
_PHONE_REWARD, _CHANCE = 0.25, 0.12


class Splicer:
    def __init__(self, recordings: Sequence[AlignedRecording]) -> None:
        self.recordings = recordings
        places = defaultdict(list)
        for number, recording in enumerate(recordings):
            is_sound = np.diff(recording.edges_s) <= _MAX_PHONE_S
            is_sound |= np.equal(recording.phones, PAUSE)
            for start in range(len(is_sound)):
                for stop in range(start + 1, min(start + _MAX_RUN_PHONES, len(is_sound)) + 1):
                    if not is_sound[stop - 1]:
                        break
                    places[recording.phones[start:stop]].append((number, start))
        self._places = {run: np.array(found) for run, found in places.items()}
        self.phones = [run[0] for run in places if len(run) == 1]
        self._gains = [0.05 / effects.rms(recording.audio.samples) for recording in recordings]
        spectra = np.log([effects.long_term_spectrum(r.audio.samples)[2:120] for r in recordings])
        self._voices = spectra - spectra.mean(axis=1, keepdims=True)

    def speak(
        self, phones: Sequence[str], rng: random.Random, without: AlignedRecording | None = None
    ) -> api.Samples:
        """Draw on the recordings that sound most like one chosen at random."""
        chance = np.random.default_rng(rng.getrandbits(32))
        distances = (self._voices - chance.choice(self._voices)).std(axis=1)
        distances /= np.median(distances)
        distances[[recording is without for recording in self.recordings]] = np.inf
        wanted, pieces = (PAUSE, *phones, PAUSE), []
        at = 0
        # Runs meet in the middle of a phone, where the sound is steadiest.
        while at < len(wanted) - 1:
            runs = {wanted[at : at + length] for length in range(2, _MAX_RUN_PHONES + 1)}
            if recorded := sorted(runs & self._places.keys()):
                _, number, start, steps = min(self._best(r, distances, chance) for r in recorded)
                pieces.append(self._cut(number, start + 0.5, start + steps + 0.5))
            else:
                steps = 1
                for phone, half in zip(wanted[at : at + 2], (0.5, 0), strict=True):
                    _, number, start, _ = self._best((phone,), distances, chance)
                    pieces.append(self._cut(number, start + half, start + half + 0.5))
            at += steps
        return _cross_faded(pieces, self.recordings[0].audio.rate_hz)

    def _best(
        self, run: tuple[str, ...], distances: np.ndarray, chance: np.random.Generator
    ) -> tuple[float, int, int, int]:
        """The cost of the best place that has `run`, that place, and how far it leads."""
        numbers, starts = self._places[run].T
        costs = distances[numbers] + chance.normal(0, _CHANCE, len(numbers))
        best = costs.argmin()
        return costs[best] - _PHONE_REWARD * len(run), numbers[best], starts[best], len(run) - 1

    def _cut(self, number: int, start: float, stop: float) -> api.Samples:
        """`start` and `stop` count phones."""
        recording = self.recordings[number]
        edges_s = recording.edges_s
        start_s, stop_s = np.interp([start, stop], range(len(edges_s)), edges_s)
        start_s = max(start_s, edges_s[int(np.ceil(start))] - _MAX_HALF_PAUSE_S)
        stop_s = min(stop_s, edges_s[int(stop)] + _MAX_HALF_PAUSE_S) + _FADE_S
        first, last = (round(time_s * recording.audio.rate_hz) for time_s in (start_s, stop_s))
        return recording.audio.samples[first:last] * self._gains[number]


def _cross_faded(pieces: Sequence[api.Samples], rate_hz: int) -> api.Samples:
    fade = np.sqrt(np.linspace(0, 1, round(_FADE_S * rate_hz), dtype=np.float32))
    joined, end = np.zeros(sum(map(len, pieces)), np.float32), 0
    for piece in pieces:
        if len(piece) >= 2 * len(fade):
            piece[: len(fade)] *= fade
            piece[-len(fade) :] *= fade[::-1]
            joined[end : end + len(piece)] += piece
            end += len(piece) - len(fade)
    return joined[: end + len(fade)]
