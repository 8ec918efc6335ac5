"""Decoders that loop over tokens, once per language, under that language's n-gram."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import SILENCE_TOKEN, LoopSettings, WordLoopSettings
from edgelid_plugins.recognizers.transcribed import TranscribedRecognizer

if TYPE_CHECKING:
    from edgelid_plugins.recognizers.loops.training.vocabulary import Vocabulary


class TokenLoop(TranscribedRecognizer):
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

    def run(self, emissions: api.Emissions) -> api.Hypotheses:
        paths = self._viterbi.decode(emissions.log_scores)
        return {
            language: self._hypothesis(path, emissions)
            for language, path in zip(self._searched_languages, paths, strict=True)
        }

    def run_without_paths(self, emissions: api.Emissions) -> api.Hypotheses:
        totals = self._viterbi.best_scores(emissions.log_scores)
        return {
            language: api.Hypothesis((), len(emissions.log_scores), emissions.speech_s, total)
            for language, total in zip(self._searched_languages, totals, strict=True)
        }

    def _hypothesis(self, path: api.BestPath, emissions: api.Emissions) -> api.Hypothesis:
        columns = self._viterbi.graph.columns[path.states]
        acoustic = float(emissions.log_scores[np.arange(len(columns)), columns].sum())
        heard = ["", *(self._tokens[label] for label in path.labels)]
        tokens = tuple(now for last, now in pairwise(heard) if not last == now == SILENCE_TOKEN)
        frames = len(emissions.log_scores)
        return api.Hypothesis(tokens, frames, emissions.speech_s, acoustic, path.score - acoustic)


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
