"""Scores a language by how well its own decoder explained the audio."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.loops.settings import SILENCE_TOKEN

Part = Literal["acoustic", "linguistic", "total", "frames_per_word"]


class AcousticScorer(api.Scorer):
    """Each language's best path score per frame (acoustic, linguistic or total), or its pace."""

    class Settings(api.Settings):
        parts: Annotated[tuple[Part, ...], Meta(min_length=1)] = ("acoustic",)

    settings: Settings

    def __init__(self, settings: Settings, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings, languages, rate_hz)
        self.needs_paths = settings.parts != ("total",)

    def run(self, *decoded: api.Hypotheses) -> api.Scores:
        paths = paths_by_language(decoded, self.languages)
        values: dict[str, api.Floats] = {
            part: np.array([_part(path, part) for path in paths], np.float32)
            for part in self.settings.parts
        }
        return api.Scores(values, max(path.speech_s for path in paths))


def paths_by_language(
    decoded: Sequence[api.Hypotheses], languages: Sequence[str]
) -> list[api.Hypothesis]:
    by_language = {name: best for hypotheses in decoded for name, best in hypotheses.items()}
    if missing := [language for language in languages if language not in by_language]:
        raise api.EdgelidError(
            f"The acoustic scorer has no decoder for {missing[0]!r}. Add one to its inputs."
        )
    return [by_language[language] for language in languages]


def _part(path: api.Hypothesis, part: Part) -> float:
    if part == "frames_per_word":
        return path.frames / max(1, len(path.tokens) - path.tokens.count(SILENCE_TOKEN))
    return getattr(path, part) / path.frames
