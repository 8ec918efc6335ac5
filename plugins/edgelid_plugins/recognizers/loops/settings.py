"""How a loop is built and searched."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from edgelid_plugins.recognizers.transcribed import TranscribedRecognizer

SILENCE_TOKEN = "<sil>"


class LoopSettings(TranscribedRecognizer.Settings):
    order: Literal[1, 2] = 2
    lm_weight: Annotated[float, Meta(ge=0)] = 1.0
    insertion_penalty: float = 0.0
    beam: Annotated[float, Meta(gt=0)] = math.inf
    silence_tokens: bool = False


class WordLoopSettings(LoopSettings):
    words: Annotated[int, Meta(gt=0)] = 300
    unknown_share: Annotated[float, Meta(ge=0, lt=1)] = 0.1
