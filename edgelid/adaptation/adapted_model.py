"""The adapted model: its stages, not yet fitted, and how they relate to the original's."""

from collections.abc import Sequence

from msgspec.structs import replace

from edgelid.adaptation.site_clips import MIN_CLIPS, SiteClips
from edgelid.audio.samples import Audio
from edgelid.decision import OTHER
from edgelid.errors import EdgelidError
from edgelid.model.spec import ModelSpec
from edgelid.model.stage_graph import Model
from edgelid.plugin.adaptable import Adaptable, SiteClassifier


def with_site_stages(
    original: Model, classifier: str, speech: Audio, words: Sequence[str], site: SiteClips
) -> Model:
    spec, last = original.spec, original.spec.stages[-1]
    factory = original.host.find("classifier", classifier).factory
    if not issubclass(factory, SiteClassifier):
        raise EdgelidError(f"The classifier {classifier!r} cannot adapt a model. Name another.")
    if isinstance(original.stages[last.name], SiteClassifier) or last.plugin == "site-v1":
        raise EdgelidError("That model is adapted already. Adapt its original, on all the clips.")
    try:
        pinned = [replace(s, languages=s.languages or spec.languages) for s in spec.stages]
        stages = tuple(factory.wiring(pinned, original.outputs(speech), words))
        return Model(replace(site_spec(spec, site), stages=stages), original.host)
    except ValueError as error:
        raise EdgelidError(
            f"That model cannot be adapted: {error}. Rename it in the recipe."
        ) from None


def site_spec(spec: ModelSpec, site: SiteClips) -> ModelSpec:
    """It names the site's languages alone, or the model's too if the site has only one."""
    kept = [name for name in spec.languages if name in site.languages or len(site.languages) < 2]
    languages = tuple(dict.fromkeys([*kept, *site.languages]))
    priors = {name: prior for name, prior in spec.priors.items() if name in (*languages, OTHER)}
    if OTHER in priors and sum(clip.language == OTHER for clip in site.clips) >= MIN_CLIPS:
        # Below these odds, a call that is likelier foreign than not would be given a language.
        priors[OTHER] = max(priors[OTHER], round(1 / max(spec.min_confidence, 0.5) - 1, 3))
    return replace(spec, languages=languages, priors=priors, neighbours=())


def learning_stages(adapted: Model, original: ModelSpec) -> list[str]:
    """Those after the original classifier that learn, or that read one that does."""
    names, learning = list(adapted.stages), list[str]()
    for name in names[names.index(original.stages[-1].name) + 1 :]:
        if isinstance(adapted.stages[name], Adaptable) or set(adapted.inputs[name]) & {*learning}:
            learning.append(name)
    return learning


def original_stages(original: ModelSpec, adapted: ModelSpec) -> dict[str, str]:
    """The original stage behind each adapted one that is that stage, or a copy of it."""
    copies = {
        new.name: old.name
        for new in adapted.stages
        for old in original.stages
        if replace(new, name=old.name, languages=old.languages) == old
    }
    return copies | {stage.name: stage.name for stage in original.stages}
