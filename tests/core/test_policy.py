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


MANY = "af ar ca cs da de el en es fi fr hi it ja nl nn no pt ur zh".split()  # noqa: SIM905


@pytest.fixture
def among_many(engine):
    spec = replace(engine.model.spec, languages=tuple(MANY), priors={}, neighbours=[["no", "nn"]])

    def decide(shares, languages=None, priors=None):
        rest = (1 - sum(shares.values())) / (len(MANY) - len(shares))
        raw = dict.fromkeys(MANY, rest) | shares
        return Policy.for_model(spec, languages, priors).decide(raw, 0, 1, final=True)

    return decide


def test_the_languages_left_out_share_one_prior(among_many):
    even = among_many({}, "fr,en,other")
    assert even.status == "uncertain"
    assert even.probabilities == pytest.approx(dict.fromkeys(["en", "fr", "other"], 1 / 3))
    assert list(even.probabilities) == ["en", "fr", "other"]
    rare = among_many({}, "fr,en,other", {"other": 0.5})
    assert rare.probabilities["other"] == pytest.approx(0.2)
    assert among_many({"de": 0.99}, "fr,en,other").status == "other_language"


def test_a_close_neighbour_does_not_make_a_language_uncertain(among_many):
    norwegian = among_many({"no": 0.58, "nn": 0.37})
    assert (norwegian.language, norwegian.runner_up) == ("no", "nn")
    assert norwegian.confidence == pytest.approx(0.58)
    assert norwegian.summary() == "no 58% or nn 37%"
    assert among_many({"no": 0.58, "ja": 0.37}).summary() == "uncertain (no 58% or ja 37%)"
    assert among_many({"no": 0.58, "nn": 0.37}, "no,nn").status == "uncertain"
    assert among_many({"no": 0.95}).summary() == "no 95%"


def test_output_lists_the_likeliest_of_many_and_all_of_few(among_many):
    decision = among_many({"ur": 0.6, "hi": 0.2, "ar": 0.1})
    assert len(decision.probabilities) == len(MANY)
    assert list(decision.to_json()["probabilities"]) == ["ur", "hi", "ar", "af", "ca"]
    few = among_many({"ur": 0.6}, [*MANY[-9:], "other"])
    assert list(few.to_json()["probabilities"]) == [*MANY[-9:], "other"]


@pytest.mark.parametrize(("typed", "code"), [("nb-NO", "no"), ("cmn", "zh"), ("nn", "nn")])
def test_a_standard_form_counts_as_its_language(among_many, typed, code):
    assert among_many({code: 0.99}, [typed, "en"]).language == code
