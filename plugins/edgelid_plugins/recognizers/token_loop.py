"""A decoder that loops over tokens, once per language, under that language's bigram."""

import dataclasses
import functools
import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.transcribed import TranscribedRecognizer
from edgelid_plugins.recognizers.untraced import UntracedHypothesis
from edgelid_plugins.recognizers.vocabulary import Vocabulary

SILENCE_TOKEN = "<sil>"


class TokenLoop(TranscribedRecognizer):
    class Settings(TranscribedRecognizer.Settings):
        order: Literal[1, 2] = 2
        lm_weight: Annotated[float, Meta(ge=0)] = 1.0
        insertion_penalty: float = 0.0
        beam: Annotated[float, Meta(gt=0)] = math.inf
        silence_tokens: bool = False
        totals_first: bool = False

    settings: Settings

    @abstractmethod
    def vocabularies(
        self, data: api.TrainingSet, lexicon: api.Lexicon, phones: Sequence[str]
    ) -> Mapping[str, Vocabulary]:
        """What to loop over for each language, spelt in `phones`."""

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        topology = data.inputs_for(data.samples(data.clips[0]))[0].topology
        is_silence_free = self.settings.order == 1 and not self.settings.silence_tokens
        if is_silence_free and isinstance(topology, api.CtcTopology):
            topology = dataclasses.replace(topology, ends_in_blank=False)
        lexicon = self.lexicon(data)
        vocabularies = self.vocabularies(data, lexicon, topology.phones)
        lexicon.report_missing(data.warn)
        tokens = sorted({token for words in vocabularies.values() for token in words.unigram})
        tokens.append(SILENCE_TOKEN)
        labels = {token: label for label, token in enumerate(tokens)}
        builder = api.GraphBuilder()
        hubs = [self._add_loop(builder, topology, words, labels) for words in vocabularies.values()]
        graph = dataclasses.asdict(builder.build(starts=hubs, ends=hubs))
        api.save_arrays(folder / "loop.npz", tokens=tokens, languages=list(vocabularies), **graph)

    def load(self, folder: Path) -> None:
        arrays = api.load_arrays(folder / "loop.npz")
        self._tokens = arrays.pop("tokens").tolist()
        self._searched_languages = arrays.pop("languages").tolist()
        self._viterbi = api.Viterbi(api.StateGraph(**arrays), self.settings.beam)

    def run(self, emissions: api.Emissions) -> api.Hypotheses:
        if not self.settings.totals_first:
            return self._decode(emissions)
        totals = self._viterbi.best_scores(emissions.log_scores)
        decode = functools.cache(lambda: self._decode(emissions))
        return {
            language: UntracedHypothesis(total, emissions, language, decode)
            for language, total in zip(self._searched_languages, totals, strict=True)
        }

    def _decode(self, emissions: api.Emissions) -> api.Hypotheses:
        paths = self._viterbi.decode(emissions.log_scores)
        return {
            language: self._hypothesis(path, emissions)
            for language, path in zip(self._searched_languages, paths, strict=True)
        }

    def _hypothesis(self, path: api.BestPath, emissions: api.Emissions) -> api.Hypothesis:
        columns = self._viterbi.graph.columns[path.states]
        acoustic = float(emissions.log_scores[np.arange(len(columns)), columns].sum())
        heard = ["", *(self._tokens[label] for label in path.labels)]
        tokens = tuple(now for last, now in pairwise(heard) if not last == now == SILENCE_TOKEN)
        frames = len(emissions.log_scores)
        return api.Hypothesis(tokens, frames, emissions.speech_s, acoustic, path.score - acoustic)

    def _add_loop(
        self,
        builder: api.GraphBuilder,
        topology: api.Topology,
        vocabulary: Vocabulary,
        labels: Mapping[str, int],
    ) -> int:
        """Add one language's loop and return its hub: the start, the end and the back-off state."""

        def enter(token: str, source: int, probability: float) -> None:
            weight = self._weight(probability) - self.settings.insertion_penalty
            for chain in chains[token]:
                builder.add_arc(source, chain.entry, weight)

        chains = {
            token: [topology.add_phones(builder, phones) for phones in variants]
            for token, variants in vocabulary.pronunciations.items()
        }
        hub, silence = builder.add_junction(), topology.add_silence(builder)
        builder.add_arc(hub, silence.entry)
        if self.settings.silence_tokens:
            builder.label(silence.entry, labels[SILENCE_TOKEN])
        silence.lead_to(builder, hub)
        for token, variants in chains.items():
            enter(token, hub, vocabulary.unigram[token])
            for chain in variants:
                builder.label(chain.entry, labels[token])
                chain.lead_to(builder, hub, self._weight(vocabulary.backoff.get(token, 1.0)))
        for token, followers in vocabulary.bigram.items():
            after_token = builder.add_junction()
            for chain in chains[token]:
                chain.lead_to(builder, after_token)
            for follower, probability in followers.items():
                enter(follower, after_token, probability)
        return hub

    def _weight(self, probability: float) -> float:
        return self.settings.lm_weight * math.log(probability)
