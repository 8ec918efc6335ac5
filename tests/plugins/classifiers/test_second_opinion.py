import numpy as np
import pytest

from edgelid import api

LANGUAGES = ("de", "en", "fr", "it", "nl")
HEARD = LANGUAGES[:3]


def evidence(language, rng, speech_s=3.0):
    """Each logit is four times too sure, and only the second opinion knows English well."""
    is_it = np.array(LANGUAGES) == language
    logits = 4 * 1.5 * (1.5 * is_it + rng.standard_normal(len(LANGUAGES)))
    words = np.array([10 + 3 * (language == "en") + rng.standard_normal()])
    return api.Scores({"logit": logits}, speech_s), api.Scores({"fit": words}, speech_s)


@pytest.fixture
def classifier(build, tmp_path):
    rng, stage = np.random.default_rng(0), build("classifier", "second-opinion", LANGUAGES)
    spoken = rng.choice(HEARD, 900, p=[0.2, 0.6, 0.2])
    stage.fit_scores([(evidence(language, rng), language) for language in spoken], tmp_path)
    stage.load(tmp_path)
    return stage


def test_it_is_calibrated_even_for_languages_that_it_had_no_clips_of(classifier):
    rng, spoken = np.random.default_rng(1), LANGUAGES * 200
    answers = [classifier.run(*evidence(language, rng)) for language in spoken]
    is_right = np.array([max(a, key=a.get) for a in answers]) == spoken
    assert np.mean([max(a.values()) for a in answers]) == pytest.approx(is_right.mean(), abs=0.04)
    by_language = dict(zip(LANGUAGES, is_right.reshape(-1, 5).mean(axis=0), strict=True))
    assert by_language["en"] > 0.85 > by_language["nl"] > 0.55


def test_without_the_second_opinion_the_logits_decide_alone(classifier):
    even = api.Scores({"logit": np.zeros(len(LANGUAGES))}, 3.0)
    assert classifier.run(even, api.Scores({}, 3.0)) == pytest.approx(dict.fromkeys(LANGUAGES, 0.2))
    assert classifier.run(even, api.Scores({}, 0.0)) == {}
