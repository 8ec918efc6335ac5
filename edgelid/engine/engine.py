"""The library's front door."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from numpy.typing import ArrayLike

from edgelid.audio.samples import Audio, to_mono
from edgelid.decision import Decision
from edgelid.engine.judging import Judging
from edgelid.engine.policy import Policy
from edgelid.engine.recording import decide_recording
from edgelid.engine.speech_finder import speech_in
from edgelid.engine.stream import Stream, StreamOptions
from edgelid.host import PluginHost
from edgelid.model.shipped import DEFAULT_MODEL
from edgelid.model.stage_graph import Model

_BLOCK_SAMPLES = 1 << 19  # bounds the working memory for a long array


class Engine:
    """Identifies languages with one model. Any number of streams and threads may share it."""

    def __init__(
        self,
        model: Model,
        languages: Iterable[str] | None = None,
        priors: Mapping[str, float] | None = None,
        explain: bool = False,
        min_confidence: float | None = None,
    ) -> None:
        self.policy = Policy.for_model(model.spec, languages, priors, min_confidence)
        self.model = model.for_answers(self.policy.answers)
        self._explain = explain

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT_MODEL,
        *,
        languages: Iterable[str] | None = None,
        priors: Mapping[str, float] | None = None,
        explain: bool = False,
        min_confidence: float | None = None,
        max_pause_s: float | None = None,
        host: PluginHost | None = None,
    ) -> "Engine":
        """Open a shipped model by name, or a bundle's folder.

        `languages` limits the answers, and `priors` weighs them: `{"es": 3}`.
        """
        loaded = Model.load(model, host or PluginHost())
        if max_pause_s is not None:
            loaded = loaded.with_segmenter_settings(max_pause_s=max_pause_s)
        return cls(loaded, languages, priors, explain, min_confidence)

    @property
    def languages(self) -> tuple[str, ...]:
        return self.model.spec.languages

    def identify(self, samples: ArrayLike, rate_hz: int) -> Decision:
        """One decision on all the speech in `samples`, with each language's seconds if several."""
        mono = to_mono(samples)
        starts = range(0, max(len(mono), 1), _BLOCK_SAMPLES)
        return self.identify_blocks(Audio(mono[i : i + _BLOCK_SAMPLES], rate_hz) for i in starts)

    def identify_blocks(self, blocks: Iterable[Audio]) -> Decision:
        """The same, for a recording that comes in consecutive blocks."""
        judging = Judging(self.model, self.policy, provisional=False, explain=self._explain)
        return decide_recording(judging, speech_in(self.model, blocks))

    def stream(
        self, rate_hz: int, *, provisional: bool = True, audio: bool = False, eager: bool = False
    ) -> Stream:
        """Follow one live channel. With `audio`, the events include each transmission's."""
        options = StreamOptions(provisional, self._explain, audio, eager)
        return Stream(self.model, self.policy, rate_hz, options)
