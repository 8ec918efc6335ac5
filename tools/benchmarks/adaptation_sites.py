"""Stand-ins for sites, made from the corpus, and their random splits."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile

from edgelid.audio.files import read_audio
from edgelid.corpus.manifest import Clip, read_clips
from edgelid.decision import OTHER
from tools.simulation.odd_channel import RATE_HZ, through_odd_channel

CLIPS_A_LANGUAGE = 50


@dataclass(frozen=True)
class Site:
    name: str
    clips: Sequence[Clip]
    """Clips without a speaker are split one by one, and others a speaker at a time."""
    foreign: Sequence[Clip]
    """In further languages, and never fitted on."""
    spare: Sequence[Clip] = ()
    """They make a language's clips up to the number, and are never judged on."""

    def split(self, seed: int) -> tuple[list[Clip], list[Clip]]:
        """The clips to fit on and those to judge on, which are about half or more of each class."""
        rng, groups = random.Random(seed), defaultdict(list)
        for clip in self.clips:
            groups[clip.speaker or clip.path].append(clip)
        totals, taken = Counter(clip.language for clip in self.clips), Counter[str]()
        fitted, judged = list[Clip](), list[Clip]()
        for group in rng.sample([*groups.values()], len(groups)):
            language = group[0].language
            is_full = taken[language] >= min(CLIPS_A_LANGUAGE, totals[language] / 2)
            (judged if is_full else fitted).extend(group)
            taken[language] += len(group)
        offered = rng.sample(fitted, len(fitted)) + rng.sample(self.spare, len(self.spare))
        by_class = ([clip for clip in offered if clip.language == name] for name in totals)
        return [clip for clips in by_class for clip in clips[:CLIPS_A_LANGUAGE]], judged


def sites(corpus: Path, workspace: Path) -> Iterator[Site]:
    talk, air, read = (read_clips(corpus / f"dev-{name}.tsv") for name in ("talk", "air", "radio"))
    foreign = [clip for clip in read_clips(corpus / "dev-other.tsv") if clip.language != "pt"][::2]
    foreign = [replace(clip, language=OTHER) for clip in foreign]
    brazil = [c for c in read_clips(corpus / "train-other.tsv") if "flightgear" in c.path.parts]
    yield Site("pt-air", air, foreign, spare=brazil)
    yield Site("pt-air-dev-only", air, foreign)

    voices = [clip for name in ("es", "en") for clip in _few_voices([*talk, *read, *air], name)]
    odd, odd_foreign = (_transmitted(clips, workspace) for clips in (voices, foreign))
    yield Site("odd-channel", [replace(clip, speaker="") for clip in odd], odd_foreign)
    yield Site("odd-channel-new-voices", odd, odd_foreign)

    yield Site("talk", talk, foreign)
    yield Site("read", read, foreign)
    calls = [replace(clip, language=OTHER) if clip.language == "pt" else clip for clip in air]
    yield Site("pt-as-other", [*calls, *(clip for clip in talk if clip.language == "es")], foreign)


def _few_voices(clips: Sequence[Clip], language: str) -> list[Clip]:
    """The speakers with most clips, until there are enough to fit on and to judge on."""
    counts = Counter(clip.speaker for clip in clips if clip.language == language and clip.speaker)
    chosen: list[Clip] = []
    for speaker, _ in counts.most_common():
        if len(chosen) < 2 * CLIPS_A_LANGUAGE:
            chosen += [clip for clip in clips if clip.speaker == speaker]
    return chosen


def _transmitted(clips: Sequence[Clip], folder: Path) -> list[Clip]:
    rng = np.random.default_rng(0)
    copies = [replace(c, path=folder / f"{'-'.join(c.path.parts[-3:])}.wav") for c in clips]
    for clip, copy in zip(clips, copies, strict=True):
        samples = read_audio(clip.path).resampled(RATE_HZ).samples
        soundfile.write(copy.path, through_odd_channel(samples, rng), RATE_HZ)
    return copies
