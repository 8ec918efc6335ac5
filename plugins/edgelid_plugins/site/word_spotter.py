"""Finds listed names in an acoustic model's output."""

import dataclasses
import math
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edgelid import api

Phones = tuple[str, ...]

_MIN_PHONES = 4  # a shorter word is found inside too many others


class SpotterSettings(api.Settings):
    words: tuple[str, ...] = ()
    phone_cost: float = 2.0


class WordSpotter:
    def __init__(self, file: Path) -> None:
        arrays = api.load_arrays(file)
        self._first_word_state = arrays.pop("first_word_state")
        self._silent_columns = arrays.pop("silent_columns")
        self._viterbi = api.Viterbi(api.StateGraph(**arrays))

    def spot(self, emissions: api.Emissions) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which frames lie within a name, and which hold any other phone."""
        [path] = self._viterbi.decode(emissions.log_scores)
        in_name = np.array(path.states) >= self._first_word_state
        is_silent = np.isin(self._viterbi.graph.columns[path.states], self._silent_columns)
        return in_name, ~in_name & ~is_silent


def write_spotters(
    settings: SpotterSettings, languages: Sequence[str], topologies: dict[Path, api.Topology]
) -> None:
    """Write a spotter for each acoustic model, by the file that is to hold it."""
    lexicon = api.Lexicon()
    usable: dict[Path, set[Phones]] = {file: set() for file in topologies}
    for text in settings.words:
        # As every language would say it, unless it is tagged with one.
        spoken = {tuple(lexicon.transcribe(api.words_of(text, name))) for name in languages}
        found = [
            (file, phones)
            for file, topology in topologies.items()
            for phones in spoken
            if len(phones) >= _MIN_PHONES and set(phones) <= set(topology.phones)
        ]
        if not found:
            print(
                f"Left out {text!r}: it is too short, or has a sound that the model lacks.",
                file=sys.stderr,
            )
        for file, phones in found:
            usable[file].add(phones)
    if not any(usable.values()):
        raise api.EdgelidError("None of the words can be spotted. List them as they are said.")
    for file, topology in topologies.items():
        _write_graph(file, topology, sorted(usable[file]), settings.phone_cost)


def _write_graph(
    file: Path, topology: api.Topology, names: Sequence[Phones], phone_cost: float
) -> None:
    builder = api.GraphBuilder()
    silence = topology.add_silence(builder)
    # A loose phone has a price, so a listed word wins unless it fits clearly worse.
    loose = [topology.add_phones(builder, [phone]) for phone in topology.phones]
    listed = [topology.add_phones(builder, phones) for phones in names]
    hub = builder.add_junction()
    word_cost = phone_cost + math.log(len(listed) or 1)
    for chains, cost in (([silence], 0), (loose, phone_cost), (listed, word_cost)):
        for chain in chains:
            builder.add_arc(hub, chain.entry, -cost)
            chain.lead_to(builder, hub)
    graph = builder.build(starts=[hub], ends=[hub])
    api.save_arrays(
        file,
        first_word_state=listed[0].entry if listed else len(graph.columns),
        silent_columns=graph.columns[: loose[0].entry],
        **dataclasses.asdict(graph),
    )
