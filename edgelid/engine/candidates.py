"""Where the language could have changed, and how much evidence each such place needs.

The numbers were fitted with `tools.benchmarks.transmissions --training`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from edgelid.engine.pauses import GAP_S, Pause, speech_s

_NEEDED_NATS = 4.0
# A gap is where a new call would start.
_GAP_NATS = 4.0
# Less speech than this may be a greeting or a name. Only a call, bounded by gaps, may be shorter.
_LASTING_SPEECH_S = 2.0
_MIN_CALL_S = 1.3
_SHORT_CALL_NATS_PER_S = 1.2
_NEAR_S = 0.8


@dataclass(frozen=True)
class Candidate:
    pause: Pause
    until_s: float
    """The end of the speech that must differ from all before the pause."""
    needed_nats: float
    """The log odds that it does."""


def candidates_among(
    pauses: list[Pause], earlier: list[Pause], now_s: float
) -> Iterator[Candidate]:
    """The longest pause first. The `earlier` ones only tell how much speech there has been."""
    for pause in sorted(pauses, key=lambda pause: -pause.duration_s):
        if any(_outdoes(other, pause) for other in pauses):
            continue
        before_s = speech_s(earlier + pauses, 0, pause.start_s)
        # After a later gap, the first speaker may be back.
        later_gaps = [each for each in pauses if each.is_gap and each.start_s > pause.end_s]
        ends_s = [gap.middle_s for gap in later_gaps if pause.is_gap]
        least_s = _MIN_CALL_S if pause.is_gap else _LASTING_SPEECH_S
        for until_s in [*ends_s, now_s]:
            shorter_s = min(before_s, speech_s(pauses, pause.end_s, until_s))
            if shorter_s >= least_s:
                for_gap = _GAP_NATS * min(pause.duration_s / GAP_S, 1)
                for_brevity = _SHORT_CALL_NATS_PER_S * max(_LASTING_SPEECH_S - shorter_s, 0)
                yield Candidate(pause, until_s, _NEEDED_NATS - for_gap + for_brevity)
                break
            least_s = _LASTING_SPEECH_S


def _outdoes(other: Pause, pause: Pause) -> bool:
    """No model places a change so finely that it should prefer the shorter of two such pauses."""
    is_near = other.start_s - _NEAR_S < pause.end_s and pause.start_s < other.end_s + _NEAR_S
    return is_near and other.duration_s > pause.duration_s and not pause.is_gap
