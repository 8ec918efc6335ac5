"""The contract of a stage that streams."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from edgelid import api
from edgelid.model.stage_graph import Model, Outputs
from edgelid.plugin.pieces import joined

# Of the output's own scale. Rounding differs with the length of a piece, most of all in int8.
_TOLERANCE = 0.02
_PROMISE = "a stream must take each input once, so that its pieces add up to what run gives"


def check_streams(model: Model, name: str, sounds: Sequence[api.Audio]) -> None:
    """Feed a stream for each sound, by turns and in random pieces, some of them empty."""
    rng = np.random.default_rng(0)
    for piece_count in (1, 2, 7, 60):
        cuts = [np.sort([*rng.random(piece_count - 1), 1]) for _ in sounds]
        cuts = [np.append(ends, 1) if piece_count == 2 else ends for ends in cuts]  # an empty last
        feeds = [_feed(model, name, *each) for each in zip(sounds, cuts, strict=True)]
        by_sound = zip(*zip(*feeds, strict=True), strict=True)
        for audio, pieces in zip(sounds, by_sound, strict=True):
            whole = model.outputs(audio)
            _check_alike(joined(whole.type_of(name), pieces), whole[name])


def _feed(model: Model, name: str, audio: api.Audio, ends: np.ndarray) -> Iterator[Any]:
    """`ends` are shares of the audio. The last is 1."""
    stage, whole = model.stages[name], model.outputs(audio)
    assert isinstance(stage, api.Streaming)
    stream = stage.start()
    for count, span in enumerate(itertools.pairwise([0, *ends]), 1):
        inputs = [_piece(whole, earlier, *span) for earlier in model.inputs[name]]
        yield stream.feed(*inputs, is_last=count == len(ends))


def _piece(outputs: Outputs, name: str, start: float, end: float) -> Any:
    def rows(values: Any) -> Any:
        return values[round(start * len(values)) : round(end * len(values))]

    whole, share = outputs[name], end - start
    match outputs.type_of(name):
        case "audio":
            return replace(whole, samples=rows(whole.samples))
        case "features":
            return replace(whole, frames=rows(whole.frames))
        case "emissions":
            extras = {key: rows(values) for key, values in whole.extras.items()}
            scores, speech_s = rows(whole.log_scores), share * whole.speech_s
            return api.Emissions(scores, whole.frame_s, whole.topology, speech_s, extras)
        case "hypotheses":
            return {
                key: api.Hypothesis(
                    rows(best.tokens),
                    len(rows(range(best.frames))),
                    *(share * total for total in (best.speech_s, best.acoustic, best.linguistic)),
                )
                for key, best in whole.items()
            }
    return replace(whole, speech_s=share * whole.speech_s)


def _check_alike(streamed: Any, whole: Any) -> None:
    for ours, expected in zip(_numbers(streamed), _numbers(whole), strict=True):
        assert np.shape(ours) == np.shape(expected), _PROMISE
        error = np.linalg.norm(np.subtract(ours, expected))
        assert error <= _TOLERANCE * np.linalg.norm(expected) + 1e-4, _PROMISE


def _numbers(output: Any) -> list[Any]:
    match output:
        case api.Features():
            return [output.frames]
        case api.Emissions():
            return [output.log_scores, output.speech_s, *output.extras.values()]
        case api.Scores():
            return [output.speech_s, *(output.speech_s * each for each in output.values.values())]
    return [each for best in output.values() for each in (best.frames, best.speech_s, best.total)]
