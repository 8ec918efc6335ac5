"""Checks that a stage can take its inputs, by the annotations of the `run` methods."""

import inspect
from collections.abc import Mapping

from edgelid.audio import Audio
from edgelid.errors import EdgelidError
from edgelid.evidence import Emissions, Features, Hypotheses, Scores
from edgelid.model_spec import AUDIO, StageSpec
from edgelid.stages import Stage

# Any other annotation, or none, is taken on trust.
_TYPE_NAMES: dict[object, str] = {
    Audio: "audio",
    Features: "features",
    Emissions: "emissions",
    Hypotheses: "hypotheses",
    Scores: "scores",
}


def check_inputs(spec: StageSpec, stages: Mapping[str, Stage]) -> None:
    signature = _signature(stages[spec.name])
    try:
        bound = signature.bind(*spec.inputs)
    except TypeError as error:
        raise EdgelidError(
            f"Stage {spec.name!r} has the wrong number of inputs: {error}."
        ) from None
    for parameter, names in bound.arguments.items():
        wanted = _TYPE_NAMES.get(signature.parameters[parameter].annotation)
        for name in [names] if isinstance(names, str) else names:
            output = Audio if name == AUDIO else _signature(stages[name]).return_annotation
            if wanted and (given := _TYPE_NAMES.get(output, wanted)) != wanted:
                raise EdgelidError(
                    f"Stage {spec.name!r} takes {wanted}, but {name!r} gives {given}. "
                    "Correct its inputs."
                )


def _signature(stage: Stage) -> inspect.Signature:
    try:
        return inspect.signature(stage.run, eval_str=True)
    except NameError:  # a type that is imported only for type checking
        return inspect.signature(stage.run)
