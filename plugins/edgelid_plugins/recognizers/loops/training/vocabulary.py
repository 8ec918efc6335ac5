"""A decoder's tokens and their n-gram model, as estimated from transcripts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from edgelid import api

_DISCOUNT = 0.75


@dataclass
class Vocabulary:
    """One language's tokens, with a backed-off bigram over them in probabilities."""

    pronunciations: dict[str, list[tuple[str, ...]]]
    unigram: dict[str, float]
    bigram: dict[str, dict[str, float]] = field(default_factory=dict)
    backoff: dict[str, float] = field(default_factory=dict)

    def estimate_bigram(self, sentences: Iterable[Sequence[str]]) -> None:
        """By absolute discounting, interpolated with the unigram."""
        followers: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for first, second in pairwise(sentence):
                if first in self.unigram and second in self.unigram:
                    followers[first][second] += 1
        for first, counts in followers.items():
            total = counts.total()
            backoff = self.backoff[first] = _DISCOUNT * len(counts) / total
            self.bigram[first] = {
                second: (count - _DISCOUNT) / total + backoff * self.unigram[second]
                for second, count in counts.items()
            }


def transcripts(data: api.TrainingSet, language: str) -> list[list[api.Word]]:
    sentences = [api.words_of(c.text, language) for c in data.clips if c.language == language]
    if not any(sentences):
        raise api.EdgelidError(
            f"Stage {data.stage!r} has no transcripts in {language!r}. "
            "Fill the manifest's text column."
        )
    return [sentence for sentence in sentences if sentence]


def phone_vocabulary(sentences: Iterable[Sequence[str]], phones: Sequence[str]) -> Vocabulary:
    """Each phone as a token of its own, with add-one frequencies."""
    counts = Counter(phone for sentence in sentences for phone in sentence)
    total = sum(counts[phone] + 1 for phone in phones)
    return Vocabulary({p: [(p,)] for p in phones}, {p: (counts[p] + 1) / total for p in phones})


def phone_ngram(
    data: api.TrainingSet, language: str, lexicon: api.Lexicon, phones: Sequence[str], order: int
) -> Vocabulary:
    sentences = [lexicon.transcribe(words) for words in transcripts(data, language)]
    vocabulary = phone_vocabulary(sentences, phones)
    if order == 2:
        vocabulary.estimate_bigram(sentences)
    return vocabulary
