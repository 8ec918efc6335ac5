"""The default model stays about as right as it is on the development sets."""

import json

import pytest


@pytest.fixture
def evaluate(run_edgelid, shared):
    def figures(*sets):
        manifests = [shared / f"speech/dev-{name}.tsv" for name in sets]
        return json.loads(run_edgelid("evaluate", "--json", *manifests).stdout)

    return figures


def test_spanish_and_english_are_told_apart(evaluate):
    figures = evaluate("talk", "foreign", "air")
    assert figures["balanced_error"]["share"] <= 0.035
    assert figures["answered"]["share"] >= 0.82
    assert figures["answers_right"]["share"] >= 0.985
    assert figures["calibration_error"] <= 0.035


def test_other_languages_are_seldom_taken_for_them(evaluate):
    assert evaluate("world-radio")["other_given_a_language"]["share"] <= 0.125
    assert evaluate("air")["other_given_a_language"]["share"] <= 0.1  # Portuguese
