"""The clips that a model did worst on, and their audio for a player."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from edgelid.audio.files import read_audio
from edgelid.audio.wav import audible_wav
from edgelid.evaluation.figures import grouped
from edgelid.evaluation.trial import Mistake, Trial

_WORST_CLIPS = 12
_MAX_PLAYED_S = 20


def worst_trials(trials: Sequence[Trial]) -> list[Trial]:
    """The kinds of mistake take turns, and within a kind so do the sets and their classes."""
    worst_first = sorted(trials, key=lambda trial: trial.truth_probability)
    by_kind = grouped(worst_first, lambda trial: trial.mistake)
    queues = [
        _in_turn(grouped(by_kind.get(kind, ()), lambda t: (t.set_name, t.truth)).values())
        for kind in Mistake
    ]
    chosen = grouped(_in_turn(queues)[:_WORST_CLIPS], lambda trial: trial.mistake)
    return [trial for kind in Mistake for trial in chosen.get(kind, ())]


def playable_wav(trial: Trial, rate_hz: int) -> bytes:
    """The start of what was judged, at the model's rate."""
    start_s = trial.clip.start_s if trial.clip else 0.0
    audio = read_audio(trial.path, start_s, start_s + min(trial.duration_s, _MAX_PLAYED_S))
    return audible_wav(audio.resampled(rate_hz))


def _in_turn(queues: Iterable[Sequence[Trial]]) -> list[Trial]:
    return [trial for trial in chain.from_iterable(zip_longest(*queues)) if trial]
