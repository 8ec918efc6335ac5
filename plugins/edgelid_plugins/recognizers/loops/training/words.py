"""Chooses the words that each language's loop knows, and their odds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import WordLoopSettings
from edgelid_plugins.recognizers.loops.training.vocabulary import (
    Vocabulary,
    phone_vocabulary,
    transcripts,
)


@dataclass(frozen=True)
class WordChooser:
    settings: WordLoopSettings
    data: api.TrainingSet
    lexicon: api.Lexicon
    phones: Sequence[str]

    def vocabularies(self, languages: Sequence[str]) -> dict[str, Vocabulary]:
        texts = {language: transcripts(self.data, language) for language in languages}
        borrowed = Counter(
            word for text in texts.values() for words in text for word in words if word.is_borrowed
        )
        all_words = sum(len(words) for text in texts.values() for words in text)
        # The same words at the same odds in every language, so that they decide nothing.
        shared = {word: count / all_words for word, count in borrowed.items()}
        return {language: self._vocabulary(text, shared) for language, text in texts.items()}

    def _vocabulary(self, text: list[list[api.Word]], shared: dict[api.Word, float]) -> Vocabulary:
        data, lexicon, phones = self.data, self.lexicon, self.phones
        counts = Counter(word for words in text for word in words if not word.is_borrowed)
        listed = Counter({word: count for word, count in counts.items() if lexicon.phones(word)})
        own = dict(listed.most_common(self.settings.words))
        scale = (1 - sum(shared.values())) / max(sum(own.values()), 1)
        vocabulary = Vocabulary({}, {})
        for word, share in (shared | {word: count * scale for word, count in own.items()}).items():
            ways = dict.fromkeys(lexicon.pronunciations(word))
            if variants := [way for way in ways if way and set(way) <= set(phones)]:
                vocabulary.pronunciations[_token(word)] = variants
                vocabulary.unigram[_token(word)] = share * (1 - self.settings.unknown_share)
            elif lexicon.phones(word):
                data.warn(f"left out {word.spelling!r}, which the acoustic model cannot pronounce")
        if not vocabulary.unigram:
            raise api.EdgelidError(
                f"Stage {data.stage!r} can pronounce none of a language's words. "
                "Give it the lexicon that its acoustic model was trained with."
            )
        if self.settings.order == 2:
            vocabulary.estimate_bigram([_token(word) for word in words] for words in text)
        if self.settings.unknown_share:
            loose = phone_vocabulary(map(lexicon.transcribe, text), phones)
            for phone, share in loose.unigram.items():
                vocabulary.pronunciations[f"/{phone}/"] = loose.pronunciations[phone]
                vocabulary.unigram[f"/{phone}/"] = share * self.settings.unknown_share
        return vocabulary


def _token(word: api.Word) -> str:
    return f"{word.language}:{word.spelling}" if word.is_borrowed else word.spelling
