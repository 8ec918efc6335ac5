"""Takes a model and a site's clips to a new bundle."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from edgelid.adaptation.adapted_model import (
    learning_stages,
    original_stages,
    site_spec,
    with_site_stages,
)
from edgelid.adaptation.back_end import BackEnd
from edgelid.adaptation.comparison import Comparison
from edgelid.adaptation.hold_out import HoldOut
from edgelid.adaptation.scored_clip import ScoredClip, first_window, score_clip
from edgelid.adaptation.site_clips import SiteClips
from edgelid.audio.samples import Audio
from edgelid.corpus.manifest import Clip
from edgelid.decision import OTHER
from edgelid.engine.policy import Policy
from edgelid.errors import EdgelidError
from edgelid.evaluation.trial import Trial
from edgelid.host import PluginHost
from edgelid.model.bundle import Bundle
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.stage_graph import Model
from edgelid.parallel import map_on_all_cores
from edgelid.plugin.evidence import Probabilities
from edgelid.text.progress import with_progress


class Adaptation:
    """The original stages stay as they are. The plugin `classifier` says which to add."""

    def __init__(
        self,
        bundle: Bundle,
        classifier: str,
        site: SiteClips,
        words: Sequence[str],
        workspace: Path,
    ) -> None:
        self._bundle = bundle
        answers = (*site_spec(bundle.spec, site).languages, OTHER)
        self._original = original = Model.load(bundle.path, PluginHost()).for_answers(answers)
        speech = _first_speech(original, site.clips)
        self.model = with_site_stages(original, classifier, speech, words, site)
        self._originals = original_stages(bundle.spec, self.model.spec)
        self.model.stages |= {name: original.stages[old] for name, old in self._originals.items()}
        self.back_end = BackEnd(self.model, learning_stages(self.model, bundle.spec), workspace)
        one_example = ScoredClip(site.clips[0], speech.duration_s, {}, [self.model.outputs(speech)])
        for name in self.model.stages:
            if name not in (*self._originals, *self.back_end.names):
                self.back_end.adapt_stage(name, [one_example])
        # The original is judged as a site would run it, told the site's languages.
        shared = [name for name in answers if name in (*bundle.spec.languages, OTHER)]
        self._old_policy = Policy.for_model(bundle.spec, shared if shared[1:] else None, None)
        self._new_policy = Policy.for_model(self.model.spec, None, None)

    def score_clips(self, clips: Sequence[Clip]) -> Iterator[ScoredClip | Clip | EdgelidError]:
        """Each clip's evidence, or the clip if it holds no speech, or why it could not be read."""
        wanted = self.back_end.inputs()

        def score_one(number: int) -> ScoredClip | Clip | EdgelidError:
            clip = clips[number]
            try:
                return score_clip(self._original, self.model, wanted, clip, number) or clip
            except EdgelidError as error:
                return error

        numbers = range(len(clips))
        return with_progress(map_on_all_cores(score_one, numbers), "Listening", len(numbers))

    def cross_validate(self, heard: Sequence[ScoredClip]) -> Comparison:
        return self.compare(list(self.back_end.cross_validate(heard)))

    def compare(self, answers: Sequence[tuple[ScoredClip, Probabilities]]) -> Comparison:
        """The adapted model's `answers` beside the original's."""
        return Comparison(
            [_trial(heard, heard.before, self._old_policy) for heard, _ in answers],
            [_trial(heard, after, self._new_policy) for heard, after in answers],
            HoldOut.of([heard.clip for heard, _ in answers]),
        )

    def write(self, heard: Sequence[ScoredClip], out: Path) -> None:
        self.back_end.fit(heard)
        fitted = self._bundle.stage_folders
        kept = {name: fitted[old] for name, old in self._originals.items() if old in fitted}
        new = [name for name in self.model.stages if name not in self._originals]
        folders = kept | {name: self.back_end.workspace / name for name in new}
        write_bundle(out, self.model.spec_to_store(), folders)


def _first_speech(model: Model, clips: Sequence[Clip]) -> Audio:
    for clip in clips:
        with suppress(EdgelidError):  # each clip that cannot be read is named later
            if speech := first_window(model, clip):
                return speech
    raise EdgelidError("None of the clips holds speech. Check that `edgelid identify` reads them.")


def _trial(heard: ScoredClip, probabilities: Probabilities, policy: Policy) -> Trial:
    decision = policy.decide(probabilities, 0, heard.duration_s, True)
    return Trial("site", heard.clip.path, heard.clip.language, heard.duration_s, decision)
