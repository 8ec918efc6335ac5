"""Finds where each phone of a transcribed recording lies, with the classic model's HMMs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from edgelid import api
from edgelid.corpus.manifest import Clip
from edgelid.model.stage_graph import Model
from edgelid_plugins.recognizers.gmm_hmm.topology import STATES_PER_PHONE
from edgelid_plugins.recognizers.gmm_hmm.training.utterance import transcript_graph

PAUSE = ","
_NEAREST_SPANISH = str.maketrans({
    sound: spanish
    for spanish, sounds in {
        "a": "ɑɒæʌä", "e": "əøœɘɵɚ", "i": "ɪyɨʏ", "o": "ɔɤ", "u": "ʊɯʉ", "s": "zʃʒɕʂʑʐ", "β": "vʋ",
        "x": "hχçʁʀɦ", "ɾ": "ɹɽɻ", "t": "ʈc", "d": "ɖɟ", "l": "ɫɭ", "n": "ɳɴ", "k": "q",
    }.items()
    for sound in sounds
})  # fmt: skip


@dataclass(frozen=True)
class AlignedRecording:
    language: str
    audio: api.Audio
    phones: tuple[str, ...]
    edges_s: np.ndarray
    """Where each phone starts, and where the last one ends."""


def align(clip: Clip, classic: Model, rate_hz: int) -> AlignedRecording | None:
    """None if the transcript does not fit. A language with no HMMs is heard as Spanish sounds."""
    is_foreign = clip.language not in classic.spec.languages
    audio = api.read_audio(clip.path)
    outputs = classic.outputs(audio.resampled(classic.spec.rate_hz))
    emissions = outputs[f"hmm-{'es' if is_foreign else clip.language}"]
    names = [PAUSE, *emissions.topology.phones]
    words = [api.Lexicon().phones(word) for word in api.words_of(clip.text, clip.language)]
    if is_foreign:
        words = [_as_spanish(phones, names) for phones in words]
    if not words or not all(phones and set(phones) <= set(names) for phones in words):
        return None
    graph = transcript_graph([[phones] for phones in words], emissions.topology)
    [path] = api.Viterbi(graph).decode(emissions.log_scores)
    if not path.states:
        return None
    states = np.array(path.states)
    firsts = np.flatnonzero(np.diff(states // STATES_PER_PHONE, prepend=-1))
    return AlignedRecording(
        clip.language,
        audio.resampled(rate_hz),
        tuple(names[column // STATES_PER_PHONE] for column in graph.columns[states[firsts]]),
        np.append(firsts, len(states)) * emissions.frame_s,
    )


def _as_spanish(phones: Sequence[str], spanish: Sequence[str]) -> tuple[str, ...]:
    sounds = [
        sound
        for phone in phones
        for sound in ([phone] if phone in spanish else phone.translate(_NEAREST_SPANISH))
    ]
    return tuple(sound for sound, _ in groupby(sounds) if sound in spanish)
