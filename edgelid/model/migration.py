"""Reads the stages of a format 1 bundle as a format 2 bundle would give them."""

from typing import Any

from msgspec.structs import replace

from edgelid.plugin.stage_spec import StageSpec

_EMISSIONS = {"blank_penalty": 3.0, "phones_per_s": 12.0, "counting_sharpness": 4.0}
_CALIBRATION = {"trusted_speech_s": 8.0}
# What these plugins were fitted with, which format 1 did not record.
_IMPLIED_SETTINGS: dict[str, dict[str, Any]] = {
    "log-mel": {"bands": 60, "high_hz": 3712.7, "floor_db": -45.0},
    "neural": _EMISSIONS,
    "reused-neural": _EMISSIONS,
    "speech-detector": {"smoothing_s": 1.0},
    "average": _CALIBRATION,
    "gaussian": _CALIBRATION,
    "logistic": _CALIBRATION,
    "site": {
        **_CALIBRATION,
        "typical_speech_s": 4.0,
        "max_deviations": 4.0,
        "spreads": {"sharpness": 0.2, "bias": 0.7, "score": 0.4, "token": 0.7, "added": 3.0},
    },
}
# None of these bears on what a fitted stage answers.
_RETIRED_SETTINGS = {
    "neural": {"blend_step"},
    "phone-loop": {"totals_first"},
    "word-loop": {"totals_first", "accents"},
}
_RENAMED = {"site": "site-v1"}


def from_format_1(stage: StageSpec) -> StageSpec:
    plugin = stage.plugin.removeprefix("edgelid/")
    retired = _RETIRED_SETTINGS.get(plugin, ())
    kept = {name: value for name, value in stage.settings.items() if name not in retired}
    settings = _IMPLIED_SETTINGS.get(plugin, {}) | kept
    return replace(stage, plugin=_RENAMED.get(plugin, stage.plugin), settings=settings)
