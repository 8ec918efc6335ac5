"""All that a plugin may import from edgelid."""

from edgelid.audio import MAX_CHANNELS, Audio, Samples, check_rate, to_mono
from edgelid.audio_file import read_audio, read_blocks
from edgelid.bundle import open_bundle
from edgelid.decision import OTHER, Decision, Status, percent
from edgelid.decoding.graph import GraphBuilder, StateGraph
from edgelid.decoding.topology import Chain, CtcTopology, Topology
from edgelid.decoding.viterbi import BestPath, Viterbi
from edgelid.errors import EdgelidError, suggest
from edgelid.evidence import (
    Emissions,
    Features,
    Floats,
    Hypotheses,
    Hypothesis,
    Probabilities,
    Scores,
)
from edgelid.hookspecs import API_VERSION, Factories, hookimpl
from edgelid.live.endpoints import Chunk, Sink, Source
from edgelid.live.events import ChannelHealth, Event, Fault, Heartbeat, Level, Report, Started
from edgelid.model_spec import StageSpec
from edgelid.progress import with_progress
from edgelid.raw_format import RAW_ENCODINGS, RawFormat
from edgelid.settings import Settings
from edgelid.shipped import DEFAULT_MODEL
from edgelid.stage_files import load_arrays, load_onnx, save_arrays
from edgelid.stages import (
    Adaptable,
    Classifier,
    Frontend,
    Recognizer,
    Scorer,
    Segmenter,
    SiteClassifier,
    Speech,
)
from edgelid.training.corpus import TrainingClip
from edgelid.training.lexicon import Lexicon, Word, words_of
from edgelid.training.non_speech import non_speech
from edgelid.training.training_set import Example, TrainingSet

__all__ = [
    "API_VERSION",
    "DEFAULT_MODEL",
    "MAX_CHANNELS",
    "OTHER",
    "RAW_ENCODINGS",
    "Adaptable",
    "Audio",
    "BestPath",
    "Chain",
    "ChannelHealth",
    "Chunk",
    "Classifier",
    "CtcTopology",
    "Decision",
    "EdgelidError",
    "Emissions",
    "Event",
    "Example",
    "Factories",
    "Fault",
    "Features",
    "Floats",
    "Frontend",
    "GraphBuilder",
    "Heartbeat",
    "Hypotheses",
    "Hypothesis",
    "Level",
    "Lexicon",
    "Probabilities",
    "RawFormat",
    "Recognizer",
    "Report",
    "Samples",
    "Scorer",
    "Scores",
    "Segmenter",
    "Settings",
    "Sink",
    "SiteClassifier",
    "Source",
    "Speech",
    "StageSpec",
    "Started",
    "StateGraph",
    "Status",
    "Topology",
    "TrainingClip",
    "TrainingSet",
    "Viterbi",
    "Word",
    "check_rate",
    "hookimpl",
    "load_arrays",
    "load_onnx",
    "non_speech",
    "open_bundle",
    "percent",
    "read_audio",
    "read_blocks",
    "save_arrays",
    "suggest",
    "to_mono",
    "with_progress",
    "words_of",
]
