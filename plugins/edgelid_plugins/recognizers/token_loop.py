"""A decoder that loops over tokens, once per language, under that language's bigram."""

import dataclasses
import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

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


class TokenLoop(api.Recognizer):
    class Settings(api.Settings):
        lm_weight: float = 1.0
        insertion_penalty: float = 0.0
        beam: float = math.inf

    settings: Settings

    @abstractmethod
    def vocabularies(
        self, data: api.TrainingSet, phones: Sequence[str]
    ) -> Mapping[str, Vocabulary]:
        """What to loop over for each language, spelt in `phones`."""

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        topology = data.inputs_for(data.samples(data.clips[0]))[0].topology
        vocabularies = self.vocabularies(data, topology.phones)
        tokens = sorted({token for words in vocabularies.values() for token in words.unigram})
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
        paths = self._viterbi.decode(emissions.log_scores)
        return {
            language: self._hypothesis(path, emissions)
            for language, path in zip(self._searched_languages, paths, strict=True)
        }

    def _hypothesis(self, path: api.BestPath, emissions: api.Emissions) -> api.Hypothesis:
        columns = self._viterbi.graph.columns[path.states]
        acoustic = float(emissions.log_scores[np.arange(len(columns)), columns].sum())
        tokens = tuple(self._tokens[label] for label in path.labels)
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

        def leave(chain: api.Chain, target: int, weight: float = 0.0) -> None:
            for state, exit_weight in chain.exit_weights.items():
                builder.add_arc(state, target, exit_weight + weight)

        chains = {
            token: [topology.add_phones(builder, phones) for phones in variants]
            for token, variants in vocabulary.pronunciations.items()
        }
        hub, silence = builder.add_junction(), topology.add_silence(builder)
        builder.add_arc(hub, silence.entry)
        leave(silence, hub)
        for token, variants in chains.items():
            enter(token, hub, vocabulary.unigram[token])
            for chain in variants:
                builder.label(chain.entry, labels[token])
                leave(chain, hub, self._weight(vocabulary.backoff.get(token, 1.0)))
        for token, followers in vocabulary.bigram.items():
            after_token = builder.add_junction()
            for chain in chains[token]:
                leave(chain, after_token)
            for follower, probability in followers.items():
                enter(follower, after_token, probability)
        return hub

    def _weight(self, probability: float) -> float:
        return self.settings.lm_weight * math.log(probability)


def transcripts(data: api.TrainingSet, language: str) -> list[list[api.Word]]:
    sentences = [api.words_of(c.text, language) for c in data.clips if c.language == language]
    if not any(sentences):
        raise api.EdgelidError(
            f"Stage {data.stage!r} has no transcripts in {language!r}. Fill the manifest's text column."
        )
    return [sentence for sentence in sentences if sentence]


def phone_vocabulary(sentences: Iterable[Sequence[str]], phones: Sequence[str]) -> Vocabulary:
    """Each phone as a token of its own, with add-one frequencies."""
    counts = Counter(phone for sentence in sentences for phone in sentence)
    total = sum(counts[phone] + 1 for phone in phones)
    return Vocabulary({p: [(p,)] for p in phones}, {p: (counts[p] + 1) / total for p in phones})
