import pytest
from msgspec.structs import replace

from edgelid.decision import percent
from edgelid.engine.policy import Policy

EVEN = {"es": 0.5, "en": 0.5, "other": 0.0}


@pytest.fixture
def decide(engine):
    spec = replace(engine.model.spec, priors={"other": 0.2})

    def decide(raw, languages=None, priors=None):
        return Policy.for_model(spec, languages, priors).decide(raw, 0, 1, final=True)

    return decide


@pytest.mark.parametrize("languages", [["es"], ["es", "other"], "es"])
@pytest.mark.parametrize("raw", [EVEN, {"es": 0.3, "en": 0.2, "other": 0.5}])
@pytest.mark.parametrize("priors", [None, {"en": 3}])
def test_naming_a_language_does_not_make_it_likelier(decide, languages, raw, priors):
    spanish = decide(raw, None, priors).probabilities["es"]
    expected = {"es": spanish, "other": 1 - spanish}
    assert decide(raw, languages, priors).probabilities == pytest.approx(expected)


def test_without_other_the_choice_is_forced_but_silence_is_not(decide):
    foreign = {"es": 0.009, "en": 0.001, "other": 0.99}
    assert decide(foreign).status == "other_language"
    assert decide(foreign, ["es", "en"]).probabilities == pytest.approx({"es": 0.9, "en": 0.1})
    assert decide({}, ["es", "en"]).status == "no_speech"


@pytest.mark.parametrize(
    ("probability", "shown"), [(1, "99%"), (0.996, "99%"), (0.799, "79%"), (0.57, "57%"), (0, "0%")]
)
def test_a_percentage_never_claims_too_much(probability, shown):
    assert percent(probability) == shown
