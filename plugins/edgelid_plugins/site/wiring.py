"""Where a site's stages go among a model's own."""

from collections.abc import Sequence

from msgspec.structs import replace

from edgelid import api


def site_stages(
    stages: Sequence[api.StageSpec], outputs: api.StageOutputs, words: Sequence[str]
) -> list[api.StageSpec]:
    original = stages[-1]
    decoders = [s.name for s in stages if outputs.type_of(s.name) == "hypotheses"]
    prior = api.StageSpec("site-prior", "scorer", "prior", (original.name, *original.inputs))
    # A stage needs an input. Without a decoder this one finds no tokens, and says nothing.
    tokens = api.StageSpec("site-tokens", "scorer", "site-tokens", (*decoders, original.inputs[0]))
    site = api.StageSpec("site", "classifier", "site", (prior.name, tokens.name, *original.inputs))
    return [*(_with_words(stages, outputs, words) if words else stages), prior, tokens, site]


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
    return wired
