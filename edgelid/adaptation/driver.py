"""Takes a model and a site's clips to a new bundle."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from edgelid.adaptation.back_end import BackEnd, adapt_stage
from edgelid.adaptation.comparison import Comparison
from edgelid.adaptation.scored_clip import ScoredClip, score_clip
from edgelid.adaptation.site_clips import first_window
from edgelid.audio.samples import Audio
from edgelid.corpus.manifest import Clip
from edgelid.decision import OTHER
from edgelid.engine.policy import Policy
from edgelid.errors import EdgelidError
from edgelid.evaluation.trial import Trial
from edgelid.host import PluginHost
from edgelid.model.bundle import Bundle
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.spec import ModelSpec
from edgelid.model.stage_graph import Model
from edgelid.parallel import map_on_all_cores
from edgelid.plugin.adaptable import SiteClassifier
from edgelid.plugin.evidence import Probabilities
from edgelid.text.progress import with_progress


class Adaptation:
    """The original stages stay as they are. The plugin `classifier` says which to add."""

    def __init__(
        self,
        bundle: Bundle,
        classifier: str,
        clips: Sequence[Clip],
        words: Sequence[str],
        workspace: Path,
    ) -> None:
        self._bundle = bundle
        self._clips = clips
        self._original = Model.load(bundle.path, PluginHost())
        speech = _first_speech(self._original, clips)
        added = sorted({clip.language for clip in clips} - {*bundle.spec.languages, OTHER})
        self._model = _with_site_stages(self._original, classifier, speech, words, added)
        self._originals = _originals(bundle.spec, self._model.spec)
        self._model.stages |= {
            name: self._original.stages[original] for name, original in self._originals.items()
        }
        names = list(self._model.stages)
        appended_from = names.index(bundle.spec.stages[-1].name) + 1
        for name in names[:appended_from]:
            if name not in self._originals:
                adapt_stage(self._model, name, [(clips[0], self._model.outputs(speech))], workspace)
        self._back_end = BackEnd(self._model, names[appended_from:], workspace)

    def score_clips(self) -> Iterator[ScoredClip | Path | EdgelidError]:
        """Each clip's evidence, or its path if it holds no speech, or why it could not be read."""
        wanted = self._back_end.inputs()

        def score_one(number: int) -> ScoredClip | Path | EdgelidError:
            clip = self._clips[number]
            try:
                return score_clip(self._original, self._model, wanted, clip, number) or clip.path
            except EdgelidError as error:
                return error

        numbers = range(len(self._clips))
        return with_progress(map_on_all_cores(score_one, numbers), "Listening", len(numbers))

    def compare(self, heard: Sequence[ScoredClip]) -> Comparison:
        answers = list(self._back_end.cross_validate(heard))
        return Comparison(
            [_trial(clip, clip.before, self._original.spec) for clip, _ in answers],
            [_trial(clip, after, self._model.spec) for clip, after in answers],
        )

    def write(self, heard: Sequence[ScoredClip], out: Path) -> None:
        self._back_end.fit(heard)
        fitted = self._bundle.stage_folders
        kept = {name: fitted[old] for name, old in self._originals.items() if old in fitted}
        new = [name for name in self._model.stages if name not in self._originals]
        folders = kept | {name: self._back_end.workspace / name for name in new}
        write_bundle(out, self._model.spec_to_store(), folders)


def _first_speech(model: Model, clips: Sequence[Clip]) -> Audio:
    for clip in clips:
        with suppress(EdgelidError):  # each clip that cannot be read is named later
            if speech := first_window(model, clip):
                return speech
    raise EdgelidError("None of the clips holds speech. Check that `edgelid identify` reads them.")


def _with_site_stages(
    original: Model, classifier: str, speech: Audio, words: Sequence[str], added: Sequence[str]
) -> Model:
    spec = original.spec
    factory = original.host.find("classifier", classifier).factory
    if not issubclass(factory, SiteClassifier):
        raise EdgelidError(f"The classifier {classifier!r} cannot adapt a model. Name another.")
    if isinstance(original.stages[spec.stages[-1].name], SiteClassifier):
        raise EdgelidError("That model is adapted already. Adapt its original, on all the clips.")
    try:
        pinned = [replace(s, languages=s.languages or spec.languages) for s in spec.stages]
        stages = tuple(factory.wiring(pinned, original.outputs(speech), words))
        languages = (*spec.languages, *added)
        return Model(replace(spec, languages=languages, stages=stages), original.host)
    except ValueError as error:
        raise EdgelidError(
            f"That model cannot be adapted: {error}. Rename it in the recipe."
        ) from None


def _originals(original: ModelSpec, adapted: ModelSpec) -> dict[str, str]:
    """The original stage behind each adapted one that is that stage, or a copy of it."""
    copies = {
        new.name: old.name
        for new in adapted.stages
        for old in original.stages
        if replace(new, name=old.name, languages=old.languages) == old
    }
    return copies | {stage.name: stage.name for stage in original.stages}


def _trial(heard: ScoredClip, probabilities: Probabilities, spec: ModelSpec) -> Trial:
    decision = Policy.for_model(spec, None, None).decide(probabilities, 0, heard.duration_s, True)
    return Trial("site", heard.clip.path, heard.clip.language, heard.duration_s, decision)
