"""The phone and word loops, and the scorer that compares them, on emissions written by hand."""

import functools
from math import log
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from edgelid import EdgelidError, api
from edgelid_plugins.recognizers.loops.training.vocabulary import Vocabulary

PHONES = ["a", "b", "c"]
TEXTS = [("es", "ab ab ca"), ("es", "ab en:cc"), ("en", "bc cc")]


def emissions(spelt):
    """One frame for each letter; `_` is the blank."""
    log_scores = np.full((len(spelt), 4), -10, np.float32)
    log_scores[range(len(spelt)), list(map("_abc".index, spelt))] = -1
    return api.Emissions(log_scores, 0.04, api.CtcTopology(PHONES), 1.0)


@pytest.fixture
def fitted(build, tmp_path):
    (tmp_path / "es.dict").write_text("ab a b\nca c a\nca(2) c b a\n")
    (tmp_path / "en.dict").write_text("bc b c\ncc c c\n")

    def fit(plugin, texts=TEXTS, **settings):
        data = SimpleNamespace(
            stage="loop",
            clips=[api.TrainingClip(Path(), language, text) for language, text in texts],
            samples=lambda clip: None,
            inputs_for=lambda samples: (emissions("_"),),
            recipe_folder=tmp_path,
            warn=print,
        )
        loop = build("recognizer", plugin, lexicon={"es": "es.dict", "en": "en.dict"}, **settings)
        loop.fit(data, tmp_path)
        loop.load(tmp_path)
        return loop

    return fit


def test_a_path_is_scored_by_lm_weight_and_insertion_penalty(fitted):
    loop = fitted("phone-loop", order=1, lm_weight=0.5, insertion_penalty=0.25)
    best = loop.run(emissions("_aa_b_"))["es"]
    assert (best.tokens, best.frames, best.acoustic) == (("a", "b"), 6, -6)
    # The Spanish text has a four times, and b and c three times; each gets one more.
    assert best.linguistic == pytest.approx(0.5 * (log(5 / 13) + log(4 / 13)) - 2 * 0.25)


def test_each_language_is_decoded_into_its_own_words(fitted):
    decoded = fitted("word-loop", unknown_share=0).run(emissions("_ab_cba_"))
    assert decoded["es"].tokens == ("ab", "ca")
    assert decoded["en"].acoustic < decoded["es"].acoustic == -8


def test_borrowed_words_and_loose_phones_are_open_to_every_language(fitted):
    decoded = fitted("word-loop").run(emissions("c_c_b_b"))
    assert decoded["es"].tokens == ("en:cc", "/b/", "/b/")


@pytest.mark.parametrize("beam", [0.1, 100.0])
def test_a_beam_leaves_every_language_a_finite_score(fitted, beam):
    decoded = fitted("word-loop", unknown_share=0, beam=beam).run(emissions("ab_ab_c"))
    assert all(np.isfinite(best.linguistic) for best in decoded.values())


def test_a_language_without_transcripts_is_named(fitted):
    with pytest.raises(EdgelidError, match="no transcripts in 'en'"):
        fitted("word-loop", [("es", "ab"), ("en", "")])


def test_the_backed_off_bigram_sums_to_one():
    vocabulary = Vocabulary({}, {"a": 0.5, "b": 0.3, "c": 0.2})
    vocabulary.estimate_bigram(["aabab", "bca", "axb"])
    for first, followers in vocabulary.bigram.items():
        unseen = sum(p for token, p in vocabulary.unigram.items() if token not in followers)
        assert sum(followers.values()) + vocabulary.backoff[first] * unseen == pytest.approx(1)


def test_path_scores_are_per_frame(build):
    parts = ["acoustic", "linguistic", "total", "frames_per_word"]
    spanish = {"es": api.Hypothesis(("a", "<sil>", "b"), 10, 1.0, -50, -20)}
    english = {"en": api.Hypothesis((), 10, 1.0, -80, 0)}
    scorer = build("scorer", "acoustic", parts=parts)
    values = scorer.run(english, spanish).values
    assert [values[part].tolist() for part in parts] == [[-5, -8], [-2, 0], [-7, -8], [5, 10]]
    with pytest.raises(EdgelidError, match="no decoder for 'en'"):
        scorer.run(spanish)


@pytest.mark.parametrize("piece_frames", [1, 7, 30])
def test_a_search_carries_on_from_piece_to_piece(fitted, piece_frames):
    loop, spelt = fitted("word-loop", unknown_share=0, silence_tokens=True), 9 * "_ab__cba_ca"
    whole = loop.run(emissions(spelt))["es"]
    pieces = [emissions(spelt[at : at + piece_frames]) for at in range(0, 99, piece_frames)]
    totals, paths = loop.start_without_paths(), loop.start()
    assert sum(totals.feed(piece)["es"].total for piece in pieces) == pytest.approx(whole.total)
    given = functools.reduce(api.Hypothesis.followed_by, (paths.feed(p)["es"] for p in pieces))
    assert len(given.tokens) > 0.7 * len(whole.tokens)
    given = given.followed_by(paths.feed(emissions(""), is_last=True)["es"])
    assert (given.tokens, given.acoustic) == (whole.tokens, whole.acoustic)
    assert given.linguistic == pytest.approx(whole.linguistic, abs=1e-3)
