import numpy as np
import pytest

from edgelid import Engine, api
from edgelid.corpus.manifest import read_clips


@pytest.fixture(scope="module")
def classic():
    return Engine.load("es-en-classic")


def likeliest(decision):
    return max(decision.probabilities, key=decision.probabilities.get, default=None)


def test_it_has_no_neural_stage(classic):
    recognizers = {s.plugin for s in classic.model.spec.stages if s.kind == "recognizer"}
    assert recognizers == {"gmm-hmm", "phone-loop"}


def test_it_is_selected_by_name(run_edgelid, speech_files):
    result = run_edgelid("identify", "--model", "es-en-classic", speech_files["es"])
    assert result.stdout.split()[-2] == "es"


def test_few_tones_and_noises_are_given_a_language(classic):
    rng = np.random.default_rng(0)
    decisions = [classic.identify(api.non_speech(3, 8000, [], rng), 8000) for _ in range(30)]
    assert sum(decision.language is not None for decision in decisions) <= 3


def test_balanced_error_on_unseen_speakers(classic, shared):
    wrong = {"es": [], "en": []}
    for clip in read_clips(shared / "speech/dev-radio.tsv"):
        audio = api.read_audio(clip.path)
        decision = classic.identify(audio.samples, audio.rate_hz)
        wrong[clip.language].append(likeliest(decision) != clip.language)
    assert np.mean([np.mean(own) for own in wrong.values()]) <= 0.15
