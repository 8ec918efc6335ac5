"""Scores a language by how well its own decoder explained the audio."""

from typing import Literal

import numpy as np

from edgelid import api


class AcousticScorer(api.Scorer):
    """Each language's best path score per frame: acoustic, linguistic, or their total."""

    class Settings(api.Settings):
        parts: tuple[Literal["acoustic", "linguistic", "total"], ...] = ("acoustic",)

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
        speech_s = max(path.speech_s for path in paths)
        return api.Scores({part: parts[part] for part in self.settings.parts}, speech_s)
