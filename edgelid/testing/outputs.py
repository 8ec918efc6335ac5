"""What each type of stage output must look like."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from edgelid import api
from edgelid.plugin.evidence import OutputType
from edgelid.plugin.stage_spec import AUDIO


def check_output(
    output: Any,
    stage: api.StageSpec,
    declared: OutputType | None,
    audio: api.Audio,
    languages: Sequence[str],
) -> None:
    # A front-end that works on another's features may leave some out.
    may_drop = stage.kind == "frontend" and stage.inputs != (AUDIO,)
    span_s = (0 if may_drop else audio.duration_s - 0.1, audio.duration_s + 0.1)
    match declared, output:
        case "features", api.Features():
            _check_frames(output.frames, output.frame_s, span_s)
        case "emissions" | None, api.Emissions():
            _check_frames(output.log_scores, output.frame_s, span_s)
        case "hypotheses" | None, Mapping() if output:
            for hypothesis in output.values():
                assert isinstance(hypothesis, api.Hypothesis), "hypotheses must be Hypothesis"
                assert all(isinstance(t, str) for t in hypothesis.tokens), "tokens must be strings"
                assert np.isfinite(hypothesis.acoustic + hypothesis.linguistic), (
                    "scores must be finite"
                )
        case "scores", api.Scores():
            assert output.speech_s >= 0, "speech_s cannot be negative"
            for name, values in output.values.items():
                assert name == "embedding" or values.shape in {(1,), (len(languages),)}, (
                    f"{name} needs a value per language"
                )
                assert np.isfinite(values).all(), f"{name} must be finite"
        case "probabilities", Mapping():
            if output:
                assert set(output) - {api.OTHER} == set(languages), (
                    "each language needs a probability"
                )
                assert min(output.values()) >= 0, "probabilities cannot be negative"
                assert abs(sum(output.values()) - 1) < 1e-4, "probabilities must sum to one"
        case _:
            raise AssertionError(f"this {stage.kind} cannot return {output!r:.80}")


def _check_frames(frames: np.ndarray, frame_s: float, span_s: tuple[float, float]) -> None:
    assert frames.ndim == 2 and frames.dtype == np.float32, "frames must be a 2-D float32 array"
    assert np.isfinite(frames).all(), "frames must be finite"
    assert span_s[0] < len(frames) * frame_s < span_s[1], "frames must span the audio"
