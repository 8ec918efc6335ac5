"""The phone decoder."""

from collections.abc import Sequence

from edgelid import api
from edgelid_plugins.recognizers.token_loop import TokenLoop
from edgelid_plugins.recognizers.vocabulary import Vocabulary, phone_vocabulary, transcripts


class PhoneLoop(TokenLoop):
    """Decodes emissions into phones, under each language's phone bigram."""

    def vocabularies(
        self, data: api.TrainingSet, lexicon: api.Lexicon, phones: Sequence[str]
    ) -> dict[str, Vocabulary]:
        vocabularies = {}
        for language in self.own_languages:
            sentences = [lexicon.transcribe(words) for words in transcripts(data, language)]
            vocabularies[language] = phone_vocabulary(sentences, phones)
            if self.settings.order == 2:
                vocabularies[language].estimate_bigram(sentences)
        return vocabularies
