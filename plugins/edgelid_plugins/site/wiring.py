"""Where a site's stages go among a model's own."""

import sys
from collections.abc import Sequence

from msgspec.structs import replace

from edgelid import api
from edgelid_plugins.site.embedding import HIDDEN


def site_stages(
    stages: Sequence[api.StageSpec], outputs: api.StageOutputs, words: Sequence[str]
) -> list[api.StageSpec]:
    """The site's classifier learns from the best that the model offers, and runs nothing more."""
    original, running = stages[-1], _ancestry(stages)
    acoustic, decoders = (
        [name for name in running if outputs.type_of(name) == wanted]
        for wanted in ("emissions", "hypotheses")
    )
    encoders = [name for name in acoustic if HIDDEN in outputs[name].extras]
    scorers = [
        api.StageSpec(f"{name}-embedding", "scorer", "embedding", (name,))
        for name in encoders or acoustic
    ]
    if decoders and not acoustic:
        scorers.append(api.StageSpec("site-tokens", "scorer", "site-tokens", tuple(decoders)))
    own_scorers = [name for name in original.inputs if outputs.type_of(name) == "scores"]
    inputs = (original.name, *own_scorers, *(scorer.name for scorer in scorers))
    site = api.StageSpec("site", "classifier", "site", inputs)
    return [*(_with_words(stages, outputs, words) if words else stages), *scorers, site]


def _ancestry(stages: Sequence[api.StageSpec]) -> list[str]:
    """The stages that the last one depends on, in order."""
    needed = {stages[-1].name}
    for stage in reversed(stages):
        needed.update(stage.inputs if stage.name in needed else ())
    return [stage.name for stage in stages if stage.name in needed]


def _with_words(
    stages: Sequence[api.StageSpec], outputs: api.StageOutputs, words: Sequence[str]
) -> list[api.StageSpec]:
    """Puts a stage that takes the words out in front of all that would hear them."""
    acoustic = [stage for stage in stages if outputs.type_of(stage.name) == "emissions"]
    settings = {"words": list(words)}
    wired: list[api.StageSpec] = []
    renamed: dict[str, str] = {}
    for stage in stages:
        wired.append(replace(stage, inputs=tuple(renamed.get(n, n) for n in stage.inputs)))
        listeners = [each for each in acoustic if each.inputs == (stage.name,)]
        if listeners and outputs.type_of(stage.name) == "features":
            # An acoustic model hears each sound in its context, so it must listen again.
            copies = [replace(each, name=f"{each.name}-first") for each in listeners]
            name = renamed[stage.name] = f"{stage.name}-without-words"
            inputs = (stage.name, *(copy.name for copy in copies))
            wired += [*copies, api.StageSpec(name, "frontend", "without-words", inputs, settings)]
    if not renamed:
        raise api.EdgelidError(
            "This model finds no phones in features, so it cannot spot words. Drop --words."
        )
    for stage in acoustic:
        if not renamed.keys() & stage.inputs:
            print(f"The stage {stage.name!r} will still hear the listed words.", file=sys.stderr)
    return wired
