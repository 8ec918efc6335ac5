"""A site's clips: labelled by class, limited in number, and cut down to their speech."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from edgelid.audio.samples import Audio
from edgelid.corpus.manifest import Clip, read_clips
from edgelid.decision import OTHER
from edgelid.engine.scoring import MAX_WINDOW_S, MIN_WINDOW_S
from edgelid.engine.speech_finder import speech_in
from edgelid.errors import EdgelidError
from edgelid.languages import NO_SPEECH
from edgelid.model.stage_graph import Model

MIN_CLIPS = 5
MAX_CLIPS = 600
"""The few weights that are fitted gain little from more, and the time stays bounded."""


def read_site_clips(path: Path, languages: Collection[str]) -> list[Clip]:
    """Up to `MAX_CLIPS` clips, shared evenly among the classes, in a fixed random order."""
    by_class = defaultdict(list)
    for clip in dict.fromkeys(read_clips(path)):
        if clip.language != NO_SPEECH:
            by_class[clip.language].append(clip)
    added, missing = set(by_class) - {*languages, OTHER}, set(languages) - set(by_class)
    if added and missing:
        raise EdgelidError(
            f"Adding {min(added)!r} needs clips in {min(missing)!r} too, to tell them apart. "
            "Add some, or label the new clips `other`."
        )
    for clips in by_class.values():
        random.Random(0).shuffle(clips)
    ranked = [(rank, clip) for clips in by_class.values() for rank, clip in enumerate(clips)]
    chosen = [clip for _, clip in sorted(ranked, key=lambda pair: pair[0])[:MAX_CLIPS]]
    check_enough(chosen)
    return chosen


def voice(clip: Clip) -> str | Path:
    """Clips of one voice are held out together."""
    return clip.speaker or clip.path


def check_enough(clips: Sequence[Clip], which: str = "clips") -> None:
    counts = Counter(language for language, _ in {(clip.language, voice(clip)) for clip in clips})
    which = "speakers" if any(clip.speaker for clip in clips) else which
    for language, count in sorted(counts.items()):
        if count < MIN_CLIPS and language != OTHER:
            raise EdgelidError(
                f"{language!r} has too few {which}: {count}. Give at least {MIN_CLIPS}."
            )
    if sum(count >= MIN_CLIPS for count in counts.values()) < 2:
        raise EdgelidError(
            f"Adapting compares languages. Give at least {MIN_CLIPS} {which} in each of two."
        )


def first_window(model: Model, clip: Clip) -> Audio | None:
    """As much of the clip's speech as the model hears at once. None if it has none."""
    rate_hz = model.spec.rate_hz
    pieces = []
    for speech in speech_in(model, clip.blocks()):
        pieces.append(speech.samples)
        if sum(map(len, pieces)) >= MAX_WINDOW_S * rate_hz:
            break
    if sum(map(len, pieces)) < MIN_WINDOW_S * rate_hz:
        return None
    return Audio(np.concatenate(pieces)[: MAX_WINDOW_S * rate_hz], rate_hz)
