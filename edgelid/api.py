"""All that a plugin may import from edgelid, grouped by what its author is doing."""

# ruff: noqa: I001, RUF022 (the order is the design)

from importlib import import_module
from typing import TYPE_CHECKING

# Any plugin
from edgelid.errors import EdgelidError, suggest
from edgelid.plugin.hookspecs import API_VERSION, Factories, hookimpl
from edgelid.plugin.settings import Settings
from edgelid.languages import language_code
from edgelid.text.files import read_text

# Audio
from edgelid.audio.files import find_audio_files, read_audio, read_blocks
from edgelid.audio.raw_format import RAW_ENCODINGS, RawFormat
from edgelid.audio.samples import MAX_CHANNELS, Audio, Floats, Samples, check_rate, to_mono
from edgelid.audio.speech_band import speech_band

# A source or a segmenter
from edgelid.plugin.chunk import Chunk
from edgelid.plugin.endpoints import Source
from edgelid.plugin.segmenter import Segmenter, Speech

# A sink
from edgelid.decision import OTHER, Decision, Status, percent
from edgelid.plugin.endpoints import Sink
from edgelid.plugin.events import ChannelHealth, Event, Fault, Heartbeat, Level, Report, Started

# A sink that takes live audio
from edgelid.plugin.events import Backlog, Live
from edgelid.plugin.router import Routed, Router, RouterEvent
from edgelid.plugin.stream_events import Decided, Heard, Opened, StreamEvent, Withdrawn

# A stage
from edgelid.plugin.evidence import Emissions, Features, Hypotheses, Hypothesis
from edgelid.plugin.evidence import Probabilities, Scores
from edgelid.plugin.pieces import joined
from edgelid.plugin.stage_files import load_arrays, load_onnx, save_arrays
from edgelid.plugin.stages import Classifier, Frontend, Recognizer, Scorer, StageStream, Streaming

# A decoder
from edgelid.decoding.graph import GraphBuilder, StateGraph
from edgelid.decoding.topology import Chain, CtcTopology, Topology
from edgelid.decoding.viterbi import BestPath, Viterbi

# Fitting a stage
from edgelid.plugin.training_set import Example, TrainingClip, TrainingSet
from edgelid.text.progress import with_progress

if TYPE_CHECKING:
    from edgelid.corpus.lexicon import Lexicon, Word, words_of
    from edgelid.training.non_speech import non_speech

# Building on another model
from edgelid.model.bundle import open_bundle
from edgelid.model.shipped import DEFAULT_MODEL
from edgelid.plugin.adaptable import Adaptable, SiteClassifier
from edgelid.plugin.evidence import StageOutputs
from edgelid.plugin.stage_spec import StageSpec

__all__ = [
    "API_VERSION", "EdgelidError", "Factories", "Settings", "hookimpl", "suggest",
    "language_code", "read_text",

    "Audio", "Floats", "MAX_CHANNELS", "RAW_ENCODINGS", "RawFormat", "Samples",
    "check_rate", "find_audio_files", "read_audio", "read_blocks", "speech_band", "to_mono",

    "Chunk", "Segmenter", "Source", "Speech",

    "Sink", "Event", "ChannelHealth", "Fault", "Heartbeat", "Level", "Report", "Started",
    "Decision", "OTHER", "Status", "percent",

    "Live", "StreamEvent", "Opened", "Heard", "Decided", "Withdrawn",
    "Router", "RouterEvent", "Routed", "Backlog",

    "Frontend", "Recognizer", "Scorer", "Classifier", "StageStream", "Streaming",
    "Features", "Emissions", "Hypotheses", "Hypothesis", "Scores", "Probabilities",
    "joined", "load_arrays", "load_onnx", "save_arrays",

    "BestPath", "Chain", "CtcTopology", "GraphBuilder", "StateGraph", "Topology", "Viterbi",

    "Example", "TrainingClip", "TrainingSet", "with_progress",
    "Lexicon", "Word", "non_speech", "words_of",

    "Adaptable", "DEFAULT_MODEL", "SiteClassifier", "StageOutputs", "StageSpec", "open_bundle",
]  # fmt: skip

# Identifying and listening load no training code, so these load when first used.
_LATE_MODULES = {
    **dict.fromkeys(["Lexicon", "Word", "words_of"], "edgelid.corpus.lexicon"),
    "non_speech": "edgelid.training.non_speech",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LATE_MODULES:
            raise AttributeError(f"module 'edgelid.api' has no attribute {name!r}")
        return getattr(import_module(_LATE_MODULES[name]), name)
