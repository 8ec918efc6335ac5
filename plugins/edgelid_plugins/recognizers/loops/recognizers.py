"""Decoders that loop over tokens, once per language, under that language's n-gram."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import LoopSettings, WordLoopSettings
from edgelid_plugins.recognizers.loops.streams import PathStream, TotalsStream
from edgelid_plugins.recognizers.transcribed import TranscribedRecognizer

if TYPE_CHECKING:
    from edgelid_plugins.recognizers.loops.training.vocabulary import Vocabulary


class TokenLoop(api.Streaming, TranscribedRecognizer):
    Settings = LoopSettings
    settings: LoopSettings

    @abstractmethod
    def vocabularies(
        self, data: api.TrainingSet, lexicon: "api.Lexicon", phones: Sequence[str]
    ) -> Mapping[str, "Vocabulary"]:
        """What to loop over for each language, spelt in `phones`."""

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        from edgelid_plugins.recognizers.loops.training.graph import write_loops

        topology = data.inputs_for(data.samples(data.clips[0]))[0].topology
        lexicon = self.lexicon(data)
        vocabularies = self.vocabularies(data, lexicon, topology.phones)
        lexicon.report_missing(data.warn)
        write_loops(folder / "loop.npz", vocabularies, topology, self.settings)

    def load(self, folder: Path) -> None:
        arrays = api.load_arrays(folder / "loop.npz")
        self._tokens = arrays.pop("tokens").tolist()
        self._searched_languages = arrays.pop("languages").tolist()
        self._viterbi = api.Viterbi(api.StateGraph(**arrays), self.settings.beam)

    def start(self) -> api.StageStream:
        return PathStream(self._viterbi, self._searched_languages, self._tokens)

    def start_without_paths(self) -> api.StageStream:
        return TotalsStream(self._viterbi, self._searched_languages)

    def run(self, emissions: api.Emissions) -> api.Hypotheses:
        return self.start().feed(emissions, is_last=True)

    def run_without_paths(self, emissions: api.Emissions) -> api.Hypotheses:
        return self.start_without_paths().feed(emissions, is_last=True)


class PhoneLoop(TokenLoop):
    """Decodes emissions into phones, under each language's phone bigram."""

    def vocabularies(
        self, data: api.TrainingSet, lexicon: "api.Lexicon", phones: Sequence[str]
    ) -> Mapping[str, "Vocabulary"]:
        from edgelid_plugins.recognizers.loops.training.vocabulary import phone_ngram

        order = self.settings.order
        return {own: phone_ngram(data, own, lexicon, phones, order) for own in self.own_languages}


class WordLoop(TokenLoop):
    """Decodes emissions into each language's commonest words, with loose phones for the rest."""

    Settings = WordLoopSettings
    settings: WordLoopSettings

    def vocabularies(
        self, data: api.TrainingSet, lexicon: "api.Lexicon", phones: Sequence[str]
    ) -> Mapping[str, "Vocabulary"]:
        from edgelid_plugins.recognizers.loops.training.words import WordChooser

        return WordChooser(self.settings, data, lexicon, phones).vocabularies(self.own_languages)
