"""Feeds features to the ONNX graph, a few whole chunks at a time."""

from dataclasses import replace
from typing import Any

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.neural.chunks import attention_mask
from edgelid_plugins.recognizers.neural.frames import FrameReader
from edgelid_plugins.recognizers.neural.settings import STEM_CONTEXT, STRIDE


class Graph:
    def __init__(self, session: Any) -> None:
        self.session = session
        self.empty_memory = {
            given.name: np.zeros((0, *given.shape[1:]), np.float32)
            for given in session.get_inputs()[3:]
        }
        """Each layer's keys and values before the first frame."""
        self.no_frames = [np.zeros((0, out.shape[-1]), np.float32) for out in session.get_outputs()]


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
                outputs = self._encode(frames[: STEM_CONTEXT + count * STRIDE], count)
        log_posteriors, votes, hidden = outputs
        frame_s = features.frame_s * STRIDE
        emissions, firsts, speech_s = self._reader.read(log_posteriors, frame_s, self._chunk_frames)
        votes = np.add.reduceat(votes * speech_s[:, None], firsts)
        return replace(emissions, extras={"language_votes": votes, "hidden": hidden[firsts]})

    def _encode(self, features: api.Floats, count: int) -> list[api.Floats]:
        past = min(self._encoded, self._context_frames)
        if count <= self._chunk_frames:  # a lone chunk sees all that was kept
            mask = np.zeros((count, past + count), np.float32)
        else:
            mask = attention_mask(count, past, self._chunk_frames, self._context_frames)
        inputs = {
            "features": features[None],
            "numbers": np.arange(self._encoded, self._encoded + count, dtype=np.int64),
            "mask": mask,
        }
        outputs = self._graph.session.run(None, inputs | self._memory)
        kept = [rows[-self._context_frames :] for rows in outputs[3:]]
        self._memory = dict(zip(self._memory, kept, strict=True))
        self._encoded += count
        return [frames for [frames] in outputs[:3]]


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
