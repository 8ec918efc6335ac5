import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid.api import CtcTopology, GraphBuilder, Viterbi

seeds = st.integers(0, 2**32)


def random_graph(rng, states=4):
    """Returns the graph, and its weights from the start, between states and to the end."""
    builder = GraphBuilder()
    start = builder.add_junction()
    stays = rng.normal(size=states)
    ids = [builder.add_state(column, stays[column]) for column in range(states)]
    end = builder.add_junction()
    first, last, between = (
        np.where(rng.random(shape) < 0.6, rng.normal(size=shape), -np.inf)
        for shape in (states, states, (states, states))
    )
    np.fill_diagonal(between, stays)
    arcs = [
        *((start, ids[i], first[i]) for i in range(states)),
        *((ids[i], end, last[i]) for i in range(states)),
        *((ids[i], ids[j], weight) for (i, j), weight in np.ndenumerate(between)),
    ]
    for arc in arcs:
        if np.isfinite(arc[2]):
            builder.add_arc(*arc)
    return builder.build([start], [end]), first, between, last


@given(seeds, st.integers(1, 5))
def test_finds_what_exhaustive_search_finds(seed, frames):
    rng = np.random.default_rng(seed)
    graph, first, between, last = random_graph(rng)
    log_scores = rng.normal(size=(frames, 4)).astype(np.float32)

    def score(path):
        arcs = first[path[0]] + sum(between[step] for step in itertools.pairwise(path))
        return arcs + last[path[-1]] + log_scores[range(frames), path].sum()

    best = max(itertools.product(range(4), repeat=frames), key=score)
    [found] = Viterbi(graph).decode(log_scores)
    assert found.score == pytest.approx(score(best), abs=1e-4)
    assert Viterbi(graph).best_scores(log_scores) == [found.score]
    assert found.states == (list(best) if np.isfinite(score(best)) else [])


@given(seeds, st.lists(st.integers(0, 30), max_size=5))
def test_keeps_its_state_between_chunks(seed, cuts):
    rng = np.random.default_rng(seed)
    viterbi = Viterbi(random_graph(rng, states=8)[0])
    log_scores = rng.normal(size=(30, 8)).astype(np.float32)
    search = viterbi.search()
    for chunk in np.split(log_scores, sorted(cuts)):
        search.feed(chunk)
    assert search.best_paths() == viterbi.decode(log_scores)


def decode_words(words, heard, **options):
    """Decode a loop over `words` from frames that are each surely one phone, or blank: `-`."""
    builder, topology = GraphBuilder(), CtcTopology("ab")
    hub = builder.add_junction()
    for label, word in enumerate(words):
        chain = topology.add_phones(builder, word)
        builder.label(chain.entry, label)
        builder.add_arc(hub, chain.entry, -1)
        for state in chain.exit_weights:
            builder.add_arc(state, hub)
    log_scores = np.where(np.eye(3)[["-ab".index(symbol) for symbol in heard]], 0, -20)
    [path] = Viterbi(builder.build([hub], [hub]), **options).decode(log_scores.astype(np.float32))
    return [words[label] for label in path.labels]


def test_only_a_blank_makes_a_phone_double():
    assert decode_words(["ab", "aab"], "aaab") == ["ab"]
    assert decode_words(["ab", "aab"], "a-ab") == ["aab"]


def test_a_repeated_word_is_reported_twice():
    assert decode_words(["ab", "b"], "ab-abb-b") == ["ab", "ab", "b"]


def test_a_narrow_beam_drops_a_path_that_starts_badly():
    words, heard = ["bbabab", "a"], "a-babab"
    assert decode_words(words, heard) == ["bbabab"]
    assert decode_words(words, heard, beam=5)[0] == "a"


def test_junctions_cannot_be_chained():
    builder = GraphBuilder()
    with pytest.raises(ValueError, match="two junctions"):
        builder.add_arc(builder.add_junction(), builder.add_junction())


@given(seeds)
def test_a_loop_with_free_silence_scores_the_same_without_last_blanks(seed):
    log_scores = np.random.default_rng(seed).normal(size=(12, 3)).astype(np.float32)

    def best_score(topology):
        builder = GraphBuilder()
        hub = builder.add_junction()
        words = [topology.add_phones(builder, word) for word in ("a", "ab", "bba")]
        for chain, weight in zip(
            [topology.add_silence(builder), *words], [0, -1, -1, -1], strict=True
        ):
            builder.add_arc(hub, chain.entry, weight)
            chain.lead_to(builder, hub)
        return Viterbi(builder.build([hub], [hub])).best_scores(log_scores)

    assert best_score(CtcTopology("ab", ends_in_blank=False)) == best_score(CtcTopology("ab"))
