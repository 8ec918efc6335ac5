"""Lays each language's vocabulary out as a loop of states."""

import dataclasses
import math
from collections.abc import Mapping
from pathlib import Path

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import SILENCE_TOKEN, LoopSettings
from edgelid_plugins.recognizers.loops.training.vocabulary import Vocabulary


def write_loops(
    path: Path,
    vocabularies: Mapping[str, Vocabulary],
    topology: api.Topology,
    settings: LoopSettings,
) -> None:
    is_silence_free = settings.order == 1 and not settings.silence_tokens
    if is_silence_free and isinstance(topology, api.CtcTopology):
        topology = dataclasses.replace(topology, ends_in_blank=False)
    tokens = sorted({token for words in vocabularies.values() for token in words.unigram})
    tokens.append(SILENCE_TOKEN)
    labels = {token: label for label, token in enumerate(tokens)}
    builder = api.GraphBuilder()
    hubs = [_add_loop(settings, builder, topology, own, labels) for own in vocabularies.values()]
    graph = dataclasses.asdict(builder.build(starts=hubs, ends=hubs))
    api.save_arrays(path, tokens=tokens, languages=list(vocabularies), **graph)


def _add_loop(
    settings: LoopSettings,
    builder: api.GraphBuilder,
    topology: api.Topology,
    vocabulary: Vocabulary,
    labels: Mapping[str, int],
) -> int:
    """Add one language's loop and return its hub: the start, the end and the back-off state."""

    def enter(token: str, source: int, probability: float) -> None:
        weight = _weight(settings, probability) - settings.insertion_penalty
        for chain in chains[token]:
            builder.add_arc(source, chain.entry, weight)

    chains = {
        token: [topology.add_phones(builder, phones) for phones in variants]
        for token, variants in vocabulary.pronunciations.items()
    }
    hub, silence = builder.add_junction(), topology.add_silence(builder)
    builder.add_arc(hub, silence.entry)
    if settings.silence_tokens:
        builder.label(silence.entry, labels[SILENCE_TOKEN])
    silence.lead_to(builder, hub)
    for token, variants in chains.items():
        enter(token, hub, vocabulary.unigram[token])
        for chain in variants:
            builder.label(chain.entry, labels[token])
            chain.lead_to(builder, hub, _weight(settings, vocabulary.backoff.get(token, 1.0)))
    for token, followers in vocabulary.bigram.items():
        after_token = builder.add_junction()
        for chain in chains[token]:
            chain.lead_to(builder, after_token)
        for follower, probability in followers.items():
            enter(follower, after_token, probability)
    return hub


def _weight(settings: LoopSettings, probability: float) -> float:
    return settings.lm_weight * math.log(probability)
