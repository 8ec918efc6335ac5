import msgspec
import numpy as np
import pytest

from edgelid import EdgelidError


def stages_over(engine, **settings):
    frontend = msgspec.to_builtins(engine.model.spec.stages[0])
    return [
        frontend,
        {
            "name": "copy",
            "kind": "recognizer",
            "plugin": "reused-neural",
            "inputs": [frontend["name"]],
            "settings": settings,
        },
        {"name": "head", "kind": "scorer", "plugin": "language-head", "inputs": ["copy"]},
        {
            "name": "classifier",
            "kind": "classifier",
            "plugin": "average",
            "inputs": ["head"],
            "settings": {"min_speech_s": 0.0},
        },
    ]


def test_the_copy_hears_what_the_original_does(engine, speech, folder, train_toy):
    copy = train_toy(folder, stages_over(engine))
    audio = speech["es"].resampled(8000)
    np.testing.assert_array_equal(
        copy.model.outputs(audio)["copy"].log_scores,
        engine.model.outputs(audio)["encoder"].log_scores,
    )


def test_what_would_give_wrong_answers_is_refused(engine, folder, train_toy):
    with pytest.raises(EdgelidError, match="language head of es-en knows es, en"):
        train_toy(folder, stages_over(engine), ("en", "es"))
    with pytest.raises(EdgelidError, match="no neural stage named 'phones'"):
        train_toy(folder, stages_over(engine, stage="phones"))
    stages = stages_over(engine)
    stages[0]["plugin"], stages[0]["settings"] = "mf-plp", {}
    with pytest.raises(EdgelidError, match="needs the rate and front-end of es-en"):
        train_toy(folder, stages)
