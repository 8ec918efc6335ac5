"""Scores a language by how well its own decoder explained the audio."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.token_loop import SILENCE_TOKEN

Part = Literal["acoustic", "linguistic", "total", "frames_per_word"]


class AcousticScorer(api.Scorer):
    """Each language's best path score per frame (acoustic, linguistic or total), or its pace."""

    class Settings(api.Settings):
        parts: Annotated[tuple[Part, ...], Meta(min_length=1)] = ("acoustic",)

    settings: Settings

    def run(self, *decoded: api.Hypotheses) -> api.Scores:
        by_language = {name: best for hypotheses in decoded for name, best in hypotheses.items()}
        if missing := [language for language in self.languages if language not in by_language]:
            raise api.EdgelidError(
                f"The acoustic scorer has no decoder for {missing[0]!r}. Add one to its inputs."
            )
        paths = [by_language[language] for language in self.languages]
        acoustic = np.array([path.acoustic / path.frames for path in paths], np.float32)
        linguistic = np.array([path.linguistic / path.frames for path in paths], np.float32)
        parts = {"acoustic": acoustic, "linguistic": linguistic, "total": acoustic + linguistic}
        if "frames_per_word" in self.settings.parts:
            parts["frames_per_word"] = np.array([_frames_per_word(p) for p in paths], np.float32)
        speech_s = max(path.speech_s for path in paths)
        return api.Scores({part: parts[part] for part in self.settings.parts}, speech_s)


def _frames_per_word(path: api.Hypothesis) -> float:
    return path.frames / max(1, len(path.tokens) - path.tokens.count(SILENCE_TOKEN))
