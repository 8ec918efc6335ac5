"""Shares of clips, with 95% confidence intervals."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_Z = 1.96


@dataclass(frozen=True)
class Rate:
    share: float
    low: float
    high: float
    count: int
    clips: int

    def __str__(self) -> str:
        return f"{self.share:.1%} ({self.low:.1%} to {self.high:.1%})"


def rate_of(outcomes: Iterable[bool]) -> Rate | None:
    """The share that are true, with Wilson's interval. None if there are no outcomes."""
    listed = list(outcomes)
    count, clips = sum(listed), len(listed)
    if not clips:
        return None
    centre = (count + _Z**2 / 2) / (clips + _Z**2)
    reach = _Z * math.sqrt(count * (clips - count) / clips + _Z**2 / 4) / (clips + _Z**2)
    low = centre - reach if count else 0.0
    return Rate(count / clips, low, centre + reach if count < clips else 1.0, count, clips)


def mean_rate(candidates: Iterable[Rate | None]) -> Rate | None:
    """The plain mean of independent rates, their intervals joined by Zou's MOVER method."""
    rates: Sequence[Rate] = [rate for rate in candidates if rate]
    if not rates:
        return None
    share = sum(rate.share for rate in rates) / len(rates)
    below = math.hypot(*(rate.share - rate.low for rate in rates)) / len(rates)
    above = math.hypot(*(rate.high - rate.share for rate in rates)) / len(rates)
    count, clips = sum(rate.count for rate in rates), sum(rate.clips for rate in rates)
    return Rate(share, max(share - below, 0.0), min(share + above, 1.0), count, clips)
