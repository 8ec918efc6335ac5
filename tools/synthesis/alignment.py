"""Finds where each phone of a transcribed recording lies, with the classic model's HMMs."""

from dataclasses import dataclass

import numpy as np

from edgelid import api
from edgelid.manifest import Clip
from edgelid.model import Model
from edgelid_plugins.recognizers.gmm_hmm.topology import STATES_PER_PHONE
from edgelid_plugins.recognizers.gmm_hmm.utterance import transcript_graph

PAUSE = ","


@dataclass(frozen=True)
class AlignedRecording:
    audio: api.Audio
    phones: tuple[str, ...]
    edges_s: np.ndarray
    """Where each phone starts, and where the last one ends."""


def align(clip: Clip, classic: Model, rate_hz: int) -> AlignedRecording | None:
    """None if the transcript is missing, or has a phone that the HMMs lack."""
    audio = api.read_audio(clip.path)
    emissions = classic.outputs(audio.resampled(classic.spec.rate_hz))[f"hmm-{clip.language}"]
    names = [PAUSE, *emissions.topology.phones]
    words = [api.Lexicon().phones(word) for word in api.words_of(clip.text, clip.language)]
    if not words or not all(phones and set(phones) <= set(names) for phones in words):
        return None
    graph = transcript_graph([[phones] for phones in words], emissions.topology)
    [path] = api.Viterbi(graph).decode(emissions.log_scores)
    if not path.states:
        return None
    states = np.array(path.states)
    firsts = np.flatnonzero(np.diff(states // STATES_PER_PHONE, prepend=-1))
    return AlignedRecording(
        audio.resampled(rate_hz),
        tuple(names[column // STATES_PER_PHONE] for column in graph.columns[states[firsts]]),
        np.append(firsts, len(states)) * emissions.frame_s,
    )
