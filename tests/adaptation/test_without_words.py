from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from edgelid import Engine, api
from edgelid_plugins.site.wiring import site_stages
from edgelid_plugins.site.without_words import WithoutWords
from tests import needs

pytestmark = needs.espeak


def phones_of(text, language):
    return api.Lexicon().transcribe(api.words_of(text, language))


def spoken(phones, topology):
    """Emissions with a clear peak for each phone, and a blank after it."""
    columns = [column for phone in phones for column in (topology.phones.index(phone) + 1, 0)]
    log_scores = np.full((len(columns), len(topology.phones) + 1), -12, np.float32)
    log_scores[np.arange(len(columns)), columns] = 0
    return api.Emissions(log_scores, 0.04, topology, speech_s=2.0)


def run(factory, words, folder, *inputs):
    stage = factory(factory.Settings(words), ("es", "en"), 8000)
    stage.adapt([api.Example(api.TrainingClip(Path(), "es", ""), inputs, "", (0, 0))], folder)
    stage.load(folder)
    return stage.run(*inputs)


def heard_through(words, phones, folder):
    """The phones whose peaks are left in the features."""
    emissions = spoken(phones, api.CtcTopology(sorted(set(phones))))
    kept = run(WithoutWords, words, folder, numbered_frames(8 * len(phones)), emissions).frames
    return [phone for place, phone in enumerate(phones) if 8 * place in kept]


@pytest.mark.parametrize("said_in", ["es", "en"])
def test_a_listed_name_is_cut_out_however_it_is_said(tmp_path, said_in):
    instruction = phones_of("cleared to land", "en")
    phones = phones_of("air europa", said_in) + instruction
    assert heard_through(("air europa",), phones, tmp_path) == instruction


def test_a_short_word_is_left_out_by_name(tmp_path, capsys):
    rest = phones_of("al norte", "es")
    assert heard_through(("iberia", "al"), phones_of("iberia", "es") + rest, tmp_path) == rest
    assert "'al'" in capsys.readouterr().err


def test_a_list_without_a_usable_word_is_refused(tmp_path):
    with pytest.raises(api.EdgelidError, match="None of the words"):
        heard_through(("al",), phones_of("al norte", "es"), tmp_path)


def numbered_frames(count):
    return api.Features(np.arange(count, dtype=np.float32)[:, None], 0.01)


@pytest.mark.parametrize("pause_frames", [0, 100])
def test_a_name_is_cut_from_the_features_where_it_was_said(tmp_path, pause_frames):
    before, name = phones_of("proceed direct", "en"), phones_of("colmenar", "es")
    phones = before + name + before
    emissions = spoken(phones, api.CtcTopology(sorted(set(phones))))
    count = len(emissions.log_scores)
    if pause_frames:  # which the acoustic model reports as one long frame
        starts_s = 0.04 * np.arange(count) + 0.01 * pause_frames * (np.arange(count) > 1)
        emissions = replace(emissions, starts_s=starts_s)
    features = numbered_frames(4 * count + pause_frames)
    kept = run(WithoutWords, ("colmenar",), tmp_path, features, emissions).frames
    cut = np.setdiff1d(features.frames, kept) - pause_frames
    assert (cut[0], len(cut)) == (8 * len(before), pytest.approx(8 * len(name), abs=4))


def test_a_transmission_that_is_only_a_name_is_still_speech(tmp_path):
    phones = phones_of("air europa", "es")
    emissions = spoken(phones, api.CtcTopology(sorted(set(phones))))
    features = numbered_frames(200)
    assert len(run(WithoutWords, ("air europa",), tmp_path, features, emissions).frames) == 200


def test_no_scorer_of_the_default_model_hears_the_uncut_features(engine, speech, capsys):
    model = engine.model
    outputs = model.outputs(speech["es"].resampled(model.spec.rate_hz))
    stages = {stage.name: stage for stage in site_stages(model.spec.stages, outputs, ["sotuk"])}

    def hears_names(name):
        if name == "audio" or stages[name].plugin == "without-words":
            return name == "audio"
        return any(map(hears_names, stages[name].inputs))

    assert hears_names(model.spec.stages[0].name)
    assert not hears_names("site")
    assert not capsys.readouterr().err


def test_a_stage_that_hears_the_audio_itself_is_named(speech, capsys):
    model = Engine.load("world").model
    outputs = model.outputs(speech["es"].resampled(model.spec.rate_hz))
    site_stages(model.spec.stages, outputs, ["sotuk"])
    assert capsys.readouterr().err == "The stage 'whisper' will still hear the listed words.\n"
