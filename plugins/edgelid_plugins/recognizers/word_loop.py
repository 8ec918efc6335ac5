"""The word decoder: full recognition, once per language."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, field

from edgelid import api
from edgelid_plugins.recognizers.token_loop import TokenLoop
from edgelid_plugins.recognizers.vocabulary import Vocabulary, phone_vocabulary, transcripts


class WordLoop(TokenLoop):
    """Decodes emissions into each language's commonest words, with loose phones for the rest."""

    class Settings(TokenLoop.Settings):
        words: Annotated[int, Meta(gt=0)] = 300
        unknown_share: Annotated[float, Meta(ge=0, lt=1)] = 0.1
        accents: dict[str, dict[str, str]] = field(default_factory=dict)

    settings: Settings

    def vocabularies(
        self, data: api.TrainingSet, lexicon: api.Lexicon, phones: Sequence[str]
    ) -> dict[str, Vocabulary]:
        texts = {language: transcripts(data, language) for language in self.own_languages}
        borrowed = Counter(
            word for text in texts.values() for words in text for word in words if word.is_borrowed
        )
        all_words = sum(len(words) for text in texts.values() for words in text)
        # The same words at the same odds in every language, so that they decide nothing.
        shared = {word: count / all_words for word, count in borrowed.items()}
        return {
            language: self._vocabulary(text, shared, lexicon, phones, data)
            for language, text in texts.items()
        }

    def _vocabulary(
        self,
        text: list[list[api.Word]],
        shared: dict[api.Word, float],
        lexicon: api.Lexicon,
        phones: Sequence[str],
        data: api.TrainingSet,
    ) -> Vocabulary:
        counts = Counter(word for words in text for word in words if not word.is_borrowed)
        listed = Counter({word: count for word, count in counts.items() if lexicon.phones(word)})
        own = dict(listed.most_common(self.settings.words))
        scale = (1 - sum(shared.values())) / max(sum(own.values()), 1)
        vocabulary = Vocabulary({}, {})
        for word, share in (shared | {word: count * scale for word, count in own.items()}).items():
            if variants := self._pronunciations(word, lexicon, phones):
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

    def _pronunciations(
        self, word: api.Word, lexicon: api.Lexicon, phones: Sequence[str]
    ) -> list[tuple[str, ...]]:
        accent = {} if word.is_borrowed else self.settings.accents.get(word.language, {})
        native = lexicon.pronunciations(word)
        accented = [tuple(" ".join(accent.get(p, p) for p in way).split()) for way in native]
        return [v for v in dict.fromkeys(native + accented) if v and set(v) <= set(phones)]


def _token(word: api.Word) -> str:
    return f"{word.language}:{word.spelling}" if word.is_borrowed else word.spelling
