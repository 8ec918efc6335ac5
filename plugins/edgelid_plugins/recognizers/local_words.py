"""Keeps a site's callsigns and waypoints from counting for any language."""

import dataclasses
import math
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api

_MIN_PHONES = 4  # a shorter word is found inside too many others
_SILENCE_MARGIN = 20.0


class LocalWords(api.Adaptable, api.Recognizer):
    """Spots listed words in an acoustic model's output, and passes it on with silence for them."""

    class Settings(api.Settings):
        words: tuple[str, ...] = ()
        phone_cost: float = 2.0

    settings: Settings

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        topology: api.Topology = examples[0].inputs[0].topology
        pronunciations = self._pronunciations(topology.phones)
        builder = api.GraphBuilder()
        silence = topology.add_silence(builder)
        # A loose phone has a price, so a listed word wins unless it fits clearly worse.
        loose = [topology.add_phones(builder, [phone]) for phone in topology.phones]
        listed = [topology.add_phones(builder, phones) for phones in pronunciations]
        hub = builder.add_junction()
        word_cost = self.settings.phone_cost + math.log(len(listed))
        for chains, cost in (
            ([silence], 0),
            (loose, self.settings.phone_cost),
            (listed, word_cost),
        ):
            for chain in chains:
                builder.add_arc(hub, chain.entry, -cost)
                for state, weight in chain.exit_weights.items():
                    builder.add_arc(state, hub, weight)
        graph = builder.build(starts=[hub], ends=[hub])
        api.save_arrays(
            folder / "words.npz",
            first_word_state=listed[0].entry,
            silent_columns=graph.columns[: loose[0].entry],
            **dataclasses.asdict(graph),
        )

    def load(self, folder: Path) -> None:
        arrays = api.load_arrays(folder / "words.npz")
        self._first_word_state = arrays.pop("first_word_state")
        self._silent_columns = arrays.pop("silent_columns")
        self._viterbi = api.Viterbi(api.StateGraph(**arrays))

    def run(self, emissions: api.Emissions) -> api.Emissions:
        [path] = self._viterbi.decode(emissions.log_scores)
        spotted = np.flatnonzero(np.array(path.states) >= self._first_word_state)
        log_scores = emissions.log_scores.copy()
        best = log_scores[spotted].max(axis=1, keepdims=True)
        log_scores[spotted] = best - _SILENCE_MARGIN
        log_scores[np.ix_(spotted, self._silent_columns)] = best
        return dataclasses.replace(emissions, log_scores=log_scores)

    def _pronunciations(self, phones: Sequence[str]) -> list[tuple[str, ...]]:
        """Each word as every language would say it, unless it is tagged with one."""
        lexicon = api.Lexicon()
        usable = set()
        for text in self.settings.words:
            spoken = {tuple(lexicon.transcribe(api.words_of(text, n))) for n in self.languages}
            variants = {v for v in spoken if len(v) >= _MIN_PHONES and set(v) <= set(phones)}
            if not variants:
                print(f"Left out {text!r}: it is too short or cannot be said.", file=sys.stderr)
            usable |= variants
        if not usable:
            raise api.EdgelidError("None of the words can be spotted. List them as they are said.")
        return sorted(usable)
