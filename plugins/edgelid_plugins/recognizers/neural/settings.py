"""How the neural recognizer is trained, and how its output is read."""

from typing import Annotated

from msgspec import Meta

from edgelid import api

STRIDE = 4
"""Feature frames in each output frame."""
STEM_CONTEXT = 2
"""The earlier feature frames that an output frame also reads."""
HEAD_WIDTH = 64


class EmissionSettings(api.Settings):
    blank_penalty: float = 3.0
    """On hard audio the blank wins most frames, and a decoder would skip words it should weigh."""
    phones_per_s: Annotated[float, Meta(gt=0)] = 12.0
    """Turns the count of phones into seconds of speech."""
    counting_sharpness: Annotated[float, Meta(gt=0)] = 4.0
    """The power of the posteriors by which a doubtful phone is counted."""


class NeuralSettings(EmissionSettings):
    base: str = "openai/whisper-tiny"
    teacher: str = "openai/whisper-small"
    feed_forward_width: Annotated[int, Meta(gt=0)] = 768
    chunk_frames: Annotated[int, Meta(gt=0)] = 12
    """The output frames, of 40 ms, that are encoded together. None sees a later chunk."""
    context_frames: Annotated[int, Meta(gt=0)] = 48
    """How many frames before its chunk each layer sees, and so keeps for each open call."""
    steps: Annotated[int, Meta(gt=0)] = 6500
    batch_s: Annotated[float, Meta(gt=0)] = 192.0
    learning_rate: Annotated[float, Meta(gt=0)] = 7e-4
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    teacher_weight: Annotated[float, Meta(ge=0)] = 28.0
    """Of finding the teacher's frames. With none, no teacher is run."""
    language_weight: Annotated[float, Meta(ge=0)] = 0.6
    """Of giving the clip's label."""
    posterior_weight: Annotated[float, Meta(ge=0)] = 0.3
    """Of giving the teacher's odds for each of its languages."""
