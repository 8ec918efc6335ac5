"""The scores and the recognised tokens behind a decision."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from edgelid.model.stage_graph import Model, Outputs
from edgelid.plugin.evidence import Scores

Tokens = list[tuple[str, tuple[str, ...]]]
"""Each run of tokens under its stage and language, as in `words.es`, in order of time."""


def tokens_in(outputs: Outputs, stages: Iterable[str]) -> Tokens:
    return [
        (f"{stage}.{language}", hypothesis.tokens)
        for stage in stages
        if outputs.type_of(stage) == "hypotheses"
        for language, hypothesis in outputs[stage].items()
    ]


def explanation(model: Model, scores: Mapping[str, Scores], tokens: Tokens) -> dict[str, Any]:
    named_scores = {}
    for stage, scored in scores.items():
        for name, values in scored.values.items():
            if name == "embedding":
                continue
            rounded = [round(float(value), 3) for value in values]
            by_language = zip(model.stages[stage].languages, rounded, strict=True)
            named_scores[f"{stage}.{name}"] = dict(by_language) if rounded[1:] else rounded[0]
    runs = defaultdict[str, list[str]](list)
    for label, run in tokens:
        runs[label] += run
    return {"scores": named_scores, "tokens": {label: " ".join(run) for label, run in runs.items()}}
