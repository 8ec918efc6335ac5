"""How the network is made and run."""

from typing import Annotated

from msgspec import Meta

from edgelid import api

Weight = Annotated[float, Meta(ge=0)]


class WorldSettings(api.Settings):
    base: str = "openai/whisper-tiny"
    teacher: str = "openai/whisper-base"
    full_rate_s: Weight = 5.5
    """A longer window has evidence to spare, so its frames are averaged in pairs to save time."""
    silence_s: Weight = 0.16
    """As much of the padding as is really run."""
    steps: Annotated[int, Meta(ge=0)] = 800
    """With none, the network stays as Whisper has it."""
    batch_s: Annotated[float, Meta(ge=10)] = 32.0
    learning_rate: Annotated[float, Meta(gt=0)] = 6e-5
    answer_weight: Weight = 0.25
    """Of giving the teacher's answer."""
    teacher_frames_weight: Weight = 1.0
    """Of finding the teacher's frames."""
    base_frames_weight: Weight = 1.0
    """Of keeping the untuned network's frames, which is what keeps the unheard languages."""
    evened_share: Annotated[float, Meta(ge=0, le=1)] = 0.4
    """How much to take off Whisper's leaning towards the languages that it heard most."""
