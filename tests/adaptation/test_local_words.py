from pathlib import Path

import numpy as np
import pytest

from edgelid import api
from edgelid_plugins.recognizers.local_words import LocalWords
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


def heard_through(words, phones, folder):
    emissions = spoken(phones, api.CtcTopology(sorted(set(phones))))
    stage = LocalWords(LocalWords.Settings(words), ("es", "en"), 8000)
    stage.adapt([api.Example(api.TrainingClip(Path(), "es", ""), (emissions,), "", (0, 0))], folder)
    stage.load(folder)
    best = stage.run(emissions).log_scores.argmax(axis=1)
    return [emissions.topology.phones[column - 1] for column in best if column]


@pytest.mark.parametrize("said_in", ["es", "en"])
def test_a_listed_name_becomes_silence_however_it_is_said(tmp_path, said_in):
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
