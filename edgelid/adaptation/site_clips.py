"""A site's clips: labelled by class, and limited in number."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from edgelid.corpus.manifest import Clip
from edgelid.decision import OTHER
from edgelid.errors import EdgelidError
from edgelid.languages import NO_SPEECH, known_as

MIN_CLIPS = 5
MAX_CLIPS = 600
"""More gain little, and the time stays bounded."""


@dataclass(frozen=True)
class SiteClips:
    clips: list[Clip]
    """Each is labelled with one of the site's `languages`, or `other`."""
    languages: list[str]
    counted_as_other: Counter[str]
    listed: int

    @classmethod
    def of(
        cls, listed: Sequence[Clip], wanted: Collection[str] = (), known: Collection[str] = ()
    ) -> "SiteClips":
        """The site's languages are those `wanted`, or else all that have enough clips.

        Each goes by the code under which it is `known` to the model.
        """
        renamed = (replace(clip, language=known_as(clip.language, known)) for clip in listed)
        spoken = [clip for clip in dict.fromkeys(renamed) if clip.language != NO_SPEECH]
        wanted = [known_as(name, known) for name in wanted]
        if wanted and len(set(wanted) - {OTHER}) < 2:
            raise EdgelidError("A model names at least two languages. Give --languages another.")
        counts = Counter(clip.language for clip in spoken if clip.language != OTHER)
        common = [name for name, count in counts.items() if count >= MIN_CLIPS]
        # With only one common language, a rare one is the second, and must be asked for.
        languages = sorted(set(wanted or (common if common[1:] else counts)) - {OTHER})
        clips = [c if c.language in languages else replace(c, language=OTHER) for c in spoken]
        check_enough(clips, languages)
        strays = Counter({name: count for name, count in counts.items() if name not in languages})
        return cls(_sample(clips), languages, strays, len(spoken))

    def remarks(self) -> Iterator[str]:
        counts, used = Counter(clip.language for clip in self.clips), len(self.clips)
        yield f"Clips: {_tally(counts)}{f', of {self.listed} listed' * (used < self.listed)}."
        if self.counted_as_other:
            yield f"Counted as other: {_tally(self.counted_as_other)}."
        if by_model := sum(clip.labelled_by == "model" for clip in self.clips):
            yield (
                f"{by_model} of the {used} labels are a model's own, "
                "so its mistakes among them are learnt and go uncounted."
            )
        if by_sink := sum(clip.is_sorted_by_sink for clip in self.clips):
            yield (
                f"{by_sink} of the {used} clips were sorted by the `clips` sink, so their labels "
                "may be a model's own. Check them with `edgelid review`."
            )


def check_enough(clips: Sequence[Clip], languages: Sequence[str], which: str = "clips") -> None:
    counts = Counter(clip.language for clip in clips)
    for language in languages:
        if counts[language] < MIN_CLIPS:
            raise EdgelidError(
                f"{language!r} has too few {which}: {counts[language]}. Give at least {MIN_CLIPS}."
            )
    if sum(count >= MIN_CLIPS for count in counts.values()) < 2:
        raise EdgelidError(
            f"Adapting compares languages. Give at least {MIN_CLIPS} {which} in each of two."
        )


def _sample(clips: Sequence[Clip]) -> list[Clip]:
    """A fixed random choice, shared evenly among the classes, that takes a model's labels last."""
    by_class = defaultdict(list)
    for clip in random.Random(0).sample(clips, len(clips)):
        by_class[clip.language].append(clip)
    ranks = {
        clip: rank
        for group in by_class.values()
        for rank, clip in enumerate(sorted(group, key=lambda clip: clip.labelled_by == "model"))
    }
    chosen = sorted(ranks, key=ranks.__getitem__)[:MAX_CLIPS]
    return sorted(chosen, key=lambda clip: (clip.path, clip.start_s))


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())
