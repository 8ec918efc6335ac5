"""Feeds features to the ONNX graph, a few whole chunks at a time."""

from dataclasses import replace
from typing import Any

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.neural.chunks import LONGEST_CHUNK_FACTOR, attention_mask
from edgelid_plugins.recognizers.neural.frames import FrameReader
from edgelid_plugins.recognizers.neural.hindsight import Hindsight
from edgelid_plugins.recognizers.neural.settings import STEM_CONTEXT, STRIDE

Memory = dict[str, api.Floats]


class Graph:
    def __init__(self, session: Any) -> None:
        self.session = session
        self.empty_memory = {
            given.name: np.zeros((0, *given.shape[1:]), np.float32)
            for given in session.get_inputs()[3:]
        }
        """Each layer's keys and values before the first frame."""
        self.no_frames = [np.zeros((0, out.shape[-1]), np.float32) for out in session.get_outputs()]

    def run(
        self, features: api.Floats, first: int, mask: api.Floats, memory: Memory | None = None
    ) -> tuple[list[api.Floats], Memory]:
        """The log posteriors, votes and hidden states from frame `first`, and the new memory."""
        numbers = np.arange(first, first + len(mask), dtype=np.int64)
        inputs = {"features": features[None], "numbers": numbers, "mask": mask}
        outputs = self.session.run(None, inputs | (memory or self.empty_memory))
        kept = dict(zip(self.empty_memory, outputs[3:], strict=True))
        return [frames for [frames] in outputs[:3]], kept


class ChunkedStream(api.StageStream):
    def __init__(
        self, graph: Graph, reader: FrameReader, chunk_frames: int, context_frames: int
    ) -> None:
        self._graph = graph
        self._reader = reader
        self._chunk_frames, self._context_frames = chunk_frames, context_frames
        self._memory = graph.empty_memory
        self._unread: api.Floats | None = None
        """Feature frames, from `STEM_CONTEXT` before the first that no output has covered."""
        self._encoded = 0
        self._hindsight = Hindsight()

    def feed(self, features: api.Features, is_last: bool = False) -> api.Emissions:
        outputs = self._graph.no_frames[:3]
        if self._unread is None and len(features.frames):
            self._unread = features.frames[:1].repeat(STEM_CONTEXT, axis=0)
        if self._unread is not None:
            frames = np.concatenate([self._unread, features.frames])
            count = (len(frames) - STEM_CONTEXT) // STRIDE
            count -= 0 if is_last else count % self._chunk_frames
            self._unread = frames[count * STRIDE :]
            if count:
                outputs = self._encode(frames[: STEM_CONTEXT + count * STRIDE], count, is_last)
        frame_s = features.frame_s * STRIDE
        emissions = self._read(outputs, frame_s)
        self._hindsight.add(features.frames, emissions)
        again = self._hindsight.features_to_hear() if is_last else None
        return emissions if again is None else self._corrected(emissions, again, frame_s)

    def _encode(self, features: api.Floats, count: int, is_last: bool) -> list[api.Floats]:
        past = min(self._encoded, self._context_frames)
        mask = attention_mask(count, past, self._chunk_frames, self._context_frames)
        outputs, memory = self._graph.run(features, self._encoded, mask, self._memory)
        if not is_last:  # copies, since a view would hold on to a larger block of the runtime's
            self._memory = {n: rows[-self._context_frames :].copy() for n, rows in memory.items()}
        self._encoded += count
        return outputs

    def _read(self, outputs: list[api.Floats], frame_s: float) -> api.Emissions:
        log_posteriors, votes, hidden = outputs
        emissions, firsts, speech_s = self._reader.read(log_posteriors, frame_s, self._chunk_frames)
        votes = np.add.reduceat(votes * speech_s[:, None], firsts)
        return replace(emissions, extras={"language_votes": votes, "hidden": hidden[firsts]})

    def _corrected(self, last: api.Emissions, again: api.Floats, frame_s: float) -> api.Emissions:
        """Rows that were given cannot be changed, so one more row carries the correction."""
        chunk_frames = LONGEST_CHUNK_FACTOR * self._chunk_frames
        mask = attention_mask(self._encoded, 0, chunk_frames, self._context_frames)
        outputs, _ = self._graph.run(again, 0, mask)
        closing = self._read([frames[-1:] for frames in outputs], frame_s)
        closing.extras["language_votes"][:] += self._hindsight.correction(*outputs[:2])
        return api.joined("emissions", [last, closing])


class WholeWindowStream(api.StageStream):
    """For graphs that take no memory, in which every frame sees all the others."""

    def __init__(self, graph: Graph, reader: FrameReader) -> None:
        self._graph = graph
        self._reader = reader
        self._held: list[api.Floats] = []

    def feed(self, features: api.Features, is_last: bool = False) -> api.Emissions:
        self._held.append(features.frames)
        log_posteriors, logits, *hidden = self._graph.no_frames
        if is_last:
            frames = np.concatenate(self._held)
            inputs = {"features": frames[None, : len(frames) // STRIDE * STRIDE]}
            [log_posteriors], logits, *batches = self._graph.session.run(None, inputs)
            hidden = [rows for [rows] in batches]
        emissions, firsts, _ = self._reader.read(log_posteriors, features.frame_s * STRIDE)
        votes = logits * np.float32(emissions.speech_s)
        extras = {"hidden": hidden[0][firsts]} if hidden else {}  # some graphs do not give it
        return replace(emissions, extras={"language_votes": votes, **extras})
