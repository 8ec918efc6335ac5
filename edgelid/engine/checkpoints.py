"""When a transmission gets its decisions. Fixed points keep them free of how audio is cut."""

import math

MAX_TRANSMISSION_S = 60
"""A stuck carrier is cut here, and carries on as a new transmission."""
METER_S = 5.0
"""A provisional decision is on no more than this much of the latest speech."""
STREAMED_EVERY_S = 0.48
"""A whole number of the usual frames of 10 to 80 ms, so that no stream need hold any back."""
# A windowed model hears all the speech again for the first two, so they are few. From the last on,
# there is one for each phrase that the language watch records.
EARLY_CHECKPOINTS_S = (0.9, 2.5, 5.0)
# A carrier may come up well before anyone speaks, and an eager stream waits to be sure.
_CHECKPOINTS_UNTIL_ANSWER_S = (1.3, 1.7, 2.1, 2.9, 3.3, 3.7, 4.1, 4.5)


def next_piece_end_s(after_s: float) -> float:
    return (after_s // STREAMED_EVERY_S + 1) * STREAMED_EVERY_S


def next_provisional_s(after_s: float, is_windowed: bool, has_answer: bool) -> float:
    if not is_windowed:
        return next_piece_end_s(after_s)
    points_s = [*EARLY_CHECKPOINTS_S, *(() if has_answer else _CHECKPOINTS_UNTIL_ANSWER_S)]
    return min((at_s for at_s in points_s if at_s > after_s), default=math.inf)
