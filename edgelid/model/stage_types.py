"""The types that stages declare, by their kind and the annotations of their `run` methods."""

import inspect
from collections.abc import Mapping

from edgelid.audio.samples import Audio
from edgelid.errors import EdgelidError
from edgelid.plugin.evidence import Emissions, Features, Hypotheses, OutputType, Scores
from edgelid.plugin.stage_spec import StageSpec
from edgelid.plugin.stages import Stage, Streaming

# Any other annotation, or none, is taken on trust.
_BY_ANNOTATION: dict[object, OutputType] = {
    Audio: "audio",
    Features: "features",
    Emissions: "emissions",
    Hypotheses: "hypotheses",
    Scores: "scores",
}
_BY_KIND: dict[str, OutputType] = {
    "frontend": "features",
    "scorer": "scores",
    "classifier": "probabilities",
}


def declared_output(spec: StageSpec, stage: Stage) -> OutputType | None:
    """None for a recognizer that does not say which of its two it gives."""
    declared = _BY_KIND.get(spec.kind) or _BY_ANNOTATION.get(_signature(stage).return_annotation)
    if isinstance(stage, Streaming) and declared in (None, "probabilities"):
        raise EdgelidError(
            f"Stage {spec.name!r} cannot stream: its `run` must be annotated to return Features, "
            "Emissions, Hypotheses or Scores. Tell its author."
        )
    return declared


def check_inputs(spec: StageSpec, stage: Stage, given: Mapping[str, OutputType | None]) -> None:
    signature = _signature(stage)
    try:
        bound = signature.bind(*spec.inputs)
    except TypeError as error:
        raise EdgelidError(
            f"Stage {spec.name!r} has the wrong number of inputs: {error}."
        ) from None
    for parameter, names in bound.arguments.items():
        wanted = _BY_ANNOTATION.get(signature.parameters[parameter].annotation)
        for name in [names] if isinstance(names, str) else names:
            if wanted and given[name] not in (wanted, None):
                raise EdgelidError(
                    f"Stage {spec.name!r} takes {wanted}, but {name!r} gives {given[name]}. "
                    "Correct its inputs."
                )


def _signature(stage: Stage) -> inspect.Signature:
    try:
        return inspect.signature(stage.run, eval_str=True)
    except NameError:  # a type that is imported only for type checking
        return inspect.signature(stage.run)
