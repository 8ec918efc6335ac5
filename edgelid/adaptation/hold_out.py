"""Divides a site's clips so that those held out are as new as tomorrow's calls."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from edgelid.corpus.manifest import Clip
from edgelid.decision import OTHER

FOLDS = 5
_MIN_GROUPS = 3
_STRETCHES = 10


@dataclass(frozen=True)
class HoldOut:
    unit: str
    """`speaker`, `recording` or `time`."""
    groups: Sequence[Hashable]
    """Each clip's. A group is never split."""
    folds: Sequence[int]
    """Each clip's. Every class is spread evenly over them."""

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> "HoldOut":
        unit, groups = _groups(clips)
        return cls(unit, groups, _folds(clips, groups))


def _groups(clips: Sequence[Clip]) -> tuple[str, Sequence[Hashable]]:
    """By the largest unit of which every language has enough."""
    units: dict[str, Callable[[Clip], Hashable]] = {}
    if any(clip.speaker for clip in clips):
        units["speaker"] = lambda clip: clip.speaker or clip.path
    if len({clip.path for clip in clips}) < len(clips):
        units["recording"] = lambda clip: clip.path
    for unit, group_of in units.items():
        counts = Counter(name for name, _ in {(clip.language, group_of(clip)) for clip in clips})
        if all(count >= _MIN_GROUPS for name, count in counts.items() if name != OTHER):
            return unit, [group_of(clip) for clip in clips]
    return "time", _stretches(clips)


def _stretches(clips: Sequence[Clip]) -> list[int]:
    """Neighbouring calls share their voices, and recorders name files in order of time."""
    totals, earlier = Counter(clip.language for clip in clips), Counter[str]()
    stretches = {}
    for clip in sorted(clips, key=lambda clip: (clip.path, clip.start_s)):
        stretches[clip] = _STRETCHES * earlier[clip.language] // totals[clip.language]
        earlier[clip.language] += 1
    return [stretches[clip] for clip in clips]


def _folds(clips: Sequence[Clip], groups: Sequence[Hashable]) -> list[int]:
    members = defaultdict[Hashable, Counter[str]](Counter)
    for clip, group in zip(clips, groups, strict=True):
        members[group][clip.language] += 1
    filled = [Counter[str]() for _ in range(FOLDS)]
    fold_of = {}
    for group, counts in sorted(members.items(), key=lambda pair: -pair[1].total()):
        crowding = [sum(fold[name] * count for name, count in counts.items()) for fold in filled]
        fold_of[group] = crowding.index(min(crowding))
        filled[fold_of[group]] += counts
    return [fold_of[group] for group in groups]
