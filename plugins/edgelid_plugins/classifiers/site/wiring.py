"""Where a site's stages go among a model's own."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from edgelid import api


def site_stages(
    stages: Sequence[api.StageSpec], outputs: Mapping[str, Any], words: Sequence[str]
) -> list[api.StageSpec]:
    original = stages[-1]
    decoders = [
        s.name for s in stages if s.kind == "recognizer" and isinstance(outputs[s.name], dict)
    ]
    prior = api.StageSpec("site-prior", "scorer", "prior", (original.name, *original.inputs))
    # A stage needs an input. Without a decoder this one finds no tokens, and says nothing.
    tokens = api.StageSpec("site-tokens", "scorer", "site-tokens", (*decoders, original.inputs[0]))
    site = api.StageSpec("site", "classifier", "site", (prior.name, tokens.name, *original.inputs))
    return [*(_with_words(stages, outputs, words) if words else stages), prior, tokens, site]


def _with_words(
    stages: Sequence[api.StageSpec], outputs: Mapping[str, Any], words: Sequence[str]
) -> list[api.StageSpec]:
    """Puts a `local-words` stage between each acoustic model and all that reads it."""
    renamed = {
        stage.name: f"{stage.name}-local-words"
        for stage in stages
        if isinstance(outputs[stage.name], api.Emissions)
    }
    if not renamed:
        raise api.EdgelidError("This model knows no phones, so it cannot spot words. Drop --words.")
    wired = []
    for stage in stages:
        wired.append(replace(stage, inputs=tuple(renamed.get(n, n) for n in stage.inputs)))
        if name := renamed.get(stage.name):
            settings = {"words": list(words)}
            wired.append(api.StageSpec(name, "recognizer", "local-words", (stage.name,), settings))
    return wired
