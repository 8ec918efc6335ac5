"""A transcribed clip, and which HMM state each of its frames belongs to."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.gmm_hmm.moments import with_moments
from edgelid_plugins.recognizers.gmm_hmm.topology import STATES_PER_PHONE, HmmTopology

Pronunciations = Sequence[Sequence[tuple[str, ...]]]
"""For each word of a transcript, the ways to say it."""

_MAX_CLIP_S = 60  # an alignment's memory grows with the square of the length


class Utterance:
    """`states` holds a column of the untied topology for each frame, so it outlives any tying."""

    def __init__(self, frames: api.Floats, words: Pronunciations, untied: HmmTopology) -> None:
        """Start flat: the frames are shared evenly among the states, silence at both ends."""
        self.frames = frames
        self.is_speech = bool(words)
        self._graph = transcript_graph(words, untied)
        spoken = [(), *(variants[0] for variants in words), ()]
        states = np.concatenate([untied.columns_of(phones) for phones in spoken])
        self.states = states[np.arange(len(frames)) * len(states) // len(frames)]

    def align(self, forms: np.ndarray, tying: np.ndarray) -> None:
        """Find the likeliest states, scoring each by its best Gaussian.

        `forms` holds each tied state's linear forms; `tying` maps untied states to tied ones.
        """
        needed, columns = np.unique(tying[self._graph.columns], return_inverse=True)
        moments = with_moments(self.frames)
        log_scores = (moments @ forms[:, needed].transpose(0, 2, 1)).max(axis=0)
        graph = dataclasses.replace(self._graph, columns=columns.astype(np.int32))
        [path] = api.Viterbi(graph).decode(log_scores)
        self.states = self._graph.columns[path.states]


def transcribed_features(
    data: api.TrainingSet, languages: Sequence[str], lexicon: api.Lexicon
) -> Sequence[tuple[api.Floats, Pronunciations]]:
    """The examples in `languages` that can be aligned. The others are reported by name."""
    transcripts = {
        clip: [lexicon.pronunciations(word) for word in api.words_of(clip.text, clip.language)]
        for clip in data.clips
        if clip.language in languages
    }
    lexicon.report_missing(data.warn)
    clips = [clip for clip, words in transcripts.items() if words and all(words)]
    usable, obstacles = [], {}
    for example in data.with_clips(clips).examples() if clips else ():
        [features], words = example.inputs, transcripts[example.clip]
        if obstacle := _obstacle(example, features, words):
            obstacles[example.clip.path] = obstacle
        else:
            usable.append((features.frames, words))
    for path, obstacle in obstacles.items():
        data.warn(f"left out {path}, which will not align: {obstacle}")
    if not usable:
        raise api.EdgelidError(
            f"Stage {data.stage!r} has no clip in {' or '.join(languages)} with a usable "
            "transcript. Fill the manifest's text column, and add any missing words to the lexicon."
        )
    return usable


def _obstacle(example: api.Example, features: api.Features, words: Pronunciations) -> str:
    if not example.text:
        return "it was cropped. Take crop_s out of this stage."
    if example.span_s[1] > _MAX_CLIP_S:
        return f"it is longer than {_MAX_CLIP_S} s. Cut it into transmissions."
    if len(features.frames) < STATES_PER_PHONE * sum(len(variants[0]) for variants in words):
        return "it is too short for its transcript. Correct the text."
    return ""


def transcript_graph(words: Pronunciations, topology: HmmTopology) -> api.StateGraph:
    """The words in order, with any number of silences around each."""

    def bridge(source: int, chain: api.Chain, target: int) -> None:
        builder.add_arc(source, chain.entry)
        chain.lead_to(builder, target)

    builder = api.GraphBuilder()
    gaps = [builder.add_junction() for _ in range(len(words) + 1)]
    for gap in gaps:
        bridge(gap, topology.add_silence(builder), gap)
    for before, variants, after in zip(gaps, words, gaps[1:], strict=False):
        for phones in variants:
            bridge(before, topology.add_phones(builder, phones), after)
    return builder.build(starts=gaps[:1], ends=gaps[-1:])
