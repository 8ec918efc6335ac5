"""Speaks text with Kokoro-82M (Apache-2.0), in any blend of its voices and any accent."""

import json
import os
import random
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from tools.synthesis.accents import Rules
from tools.synthesis.pronunciation import to_ipa

RATE_HZ = 24_000
_REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
# Kokoro was trained with one symbol for each of these.
_LIGATURES = {"eɪ": "A", "aɪ": "I", "aʊ": "W", "oʊ": "O", "ɔɪ": "Y", "tʃ": "ʧ", "dʒ": "ʤ"}


@dataclass(frozen=True)
class Delivery:
    """How a sentence is spoken."""

    voice_weights: dict[str, float]
    speed: float
    accents: dict[str, Rules]
    accent_strength: float = 1.0


class Kokoro:
    def __init__(self, voices_folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = hf_hub_download(_REPOSITORY, "onnx/model.onnx")
        tokenizer = Path(hf_hub_download(_REPOSITORY, "tokenizer.json"))
        self._session = onnxruntime.InferenceSession(graph, options)
        self._token_ids = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]
        self._voices_folder = voices_folder

    def speak(
        self, text: str, language: str, delivery: Delivery, rng: random.Random
    ) -> NDArray[np.float32]:
        ipa = to_ipa(text, language, delivery.accents, delivery.accent_strength, rng) + "."
        for symbols, ligature in _LIGATURES.items():
            ipa = ipa.replace(symbols, ligature)
        tokens = [0, *(self._token_ids[symbol] for symbol in ipa if symbol in self._token_ids), 0]
        # A voice file holds one style vector for each sentence length.
        style = sum(
            weight * np.fromfile(self._voices_folder / f"{voice}.bin", np.float32).reshape(-1, 256)
            for voice, weight in delivery.voice_weights.items()
        )
        inputs = {
            "input_ids": np.array([tokens]),
            "style": np.asarray(style)[None, len(tokens) - 2],
            "speed": np.array([delivery.speed], np.float32),
        }
        return np.ravel(self._session.run(None, inputs)[0])
