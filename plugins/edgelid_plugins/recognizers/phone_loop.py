"""The phone decoder."""

from collections.abc import Sequence

from edgelid import api
from edgelid_plugins.recognizers.token_loop import (
    TokenLoop,
    Vocabulary,
    phone_vocabulary,
    transcripts,
)


class PhoneLoop(TokenLoop):
    """Decodes emissions into phones, under each language's phone bigram."""

    def vocabularies(self, data: api.TrainingSet, phones: Sequence[str]) -> dict[str, Vocabulary]:
        lexicon = api.Lexicon()
        vocabularies = {}
        for language in self.languages:
            sentences = [lexicon.transcribe(words) for words in transcripts(data, language)]
            vocabularies[language] = phone_vocabulary(sentences, phones)
            vocabularies[language].estimate_bigram(sentences)
        return vocabularies
