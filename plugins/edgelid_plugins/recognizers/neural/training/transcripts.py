"""The phones that the network will know, and each transcript spelt in them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from edgelid import api

_MIN_PHONE_COUNT = 20


@dataclass(frozen=True)
class Transcripts:
    phones: list[str]
    columns: dict[api.TrainingClip, list[int]]
    """Each clip's phones, numbered from 1, since 0 is CTC's blank. Other languages have none."""

    @classmethod
    def of(cls, clips: Sequence[api.TrainingClip]) -> "Transcripts":
        lexicon = api.Lexicon()
        spelt = {
            clip: lexicon.transcribe(api.words_of(clip.text, clip.language))
            for clip in clips
            if clip.language != api.OTHER
        }
        counts = Counter(phone for phones in spelt.values() for phone in phones)
        phones = sorted(phone for phone, count in counts.items() if count >= _MIN_PHONE_COUNT)
        numbers = {phone: column for column, phone in enumerate(phones, 1)}
        columns = {clip: [numbers[p] for p in own if p in numbers] for clip, own in spelt.items()}
        return cls(phones, columns)
