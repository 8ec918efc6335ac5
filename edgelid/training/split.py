"""A recipe's clips: labelled by class, weighted by speaker and split into parts."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from edgelid.corpus.manifest import Clip, read_clips
from edgelid.decision import OTHER
from edgelid.errors import EdgelidError
from edgelid.plugin.training_set import TrainingClip
from edgelid.training.recipe import DataSpec, Recipe, SplitSpec

# Beyond this many clips, a speaker's total weight grows only with the square root of their number.
_FULL_WEIGHT_CLIPS = 30


def read_corpus(recipe: Recipe, folder: Path) -> list[TrainingClip]:
    listed = [
        (entry, clip)
        for entry in recipe.data
        for clip in read_clips((folder / entry.clips).resolve(), recipe.languages)
        if clip.language in (entry.languages or [clip.language]) and _asked_weight(entry, clip)
    ]
    clips = [clip for _, clip in listed]
    if missing := [clip.path for clip in clips if not clip.path.is_file()]:
        raise EdgelidError(
            f"{len(missing)} listed clips do not exist, such as {missing[0]}. Correct the manifest."
        )
    unheard = sorted(set(recipe.languages) - {clip.language for clip in clips})
    if unheard and not recipe.inherits_languages:
        raise EdgelidError(f"No clip is in {unheard[0]!r}. Add some, or take it out of the recipe.")
    clip_counts = Counter((_speaker(clip), clip.language) for clip in clips)
    to_split = [clip for entry, clip in listed if not entry.part]
    assigned = iter(assign_parts(to_split, recipe.split, recipe.seed))
    parts = [entry.part or next(assigned) for entry, _ in listed]
    return [
        TrainingClip(
            clip.path,
            clip.language if clip.language in recipe.languages else OTHER,
            clip.text,
            _asked_weight(entry, clip) * _damping(clip_counts[_speaker(clip), clip.language]),
            part,
            entry.clips,
            clip.start_s,
            clip.end_s,
        )
        for (entry, clip), part in zip(listed, parts, strict=True)
    ]


def assign_parts(clips: Sequence[Clip], split: SplitSpec, seed: int) -> list[str]:
    """Shuffle speakers or sentences into parts, so that each folder is shared out as asked."""
    members = defaultdict(list)
    for index, clip in enumerate(clips):
        members[_speaker(clip) if split.by == "speaker" else index].append(index)
    groups = list(members.values())
    random.Random(seed).shuffle(groups)
    shares = {part: share / sum(split.parts.values()) for part, share in split.parts.items()}
    totals = Counter(stratum for clip in clips for stratum in _strata(clip))
    room = {
        part: {s: share * count for s, count in totals.items()} for part, share in shares.items()
    }
    parts = [""] * len(clips)
    # Prolific speakers go first, while there is still room to balance them.
    for group in sorted(groups, key=lambda group: -max(len(group), _FULL_WEIGHT_CLIPS)):
        folder, language = _strata(clips[group[0]])
        # The part that has least of its share of this folder, or else of this language.
        emptiness = {p: (round(room[p][folder] / shares[p], 6), room[p][language]) for p in shares}
        part = max(shares, key=emptiness.__getitem__)
        for index in group:
            parts[index] = part
            for stratum in _strata(clips[index]):
                room[part][stratum] -= 1
    return parts


def _asked_weight(entry: DataSpec, clip: Clip) -> float:
    return entry.weight * entry.folder_weights.get(clip.path.parent.name, 1)


def _damping(speaker_clips: int) -> float:
    return min(1, _FULL_WEIGHT_CLIPS / speaker_clips) ** 0.5


def _speaker(clip: Clip) -> str:
    # Unnamed speakers of one folder may well be one person.
    return clip.speaker or str(clip.path.parent)


def _strata(clip: Clip) -> tuple[str, str]:
    return f"{clip.language} in {clip.path.parent}", clip.language
