"""The contract of segmenters."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edgelid import api
from edgelid.plugin.settings import parse_settings
from edgelid.testing import toy_speech


def check_segmenter(factory: type[api.Segmenter], settings: Mapping[str, Any] = {}) -> None:
    """Feed it two transmissions, whole and in random chunks. The second is open at the end."""
    parsed = parse_settings(settings, factory.Settings, factory.__name__)
    rng = np.random.default_rng(0)
    first, second = (toy_speech.say(words, rng) for words in toy_speech.WORDS.values())
    silence = np.zeros(3 * toy_speech.RATE_HZ, np.float32)
    samples = np.concatenate([silence, first, silence, second])

    def transmissions(chunks: list[api.Samples]) -> list[tuple[int, int]]:
        segmenter = factory(parsed, toy_speech.RATE_HZ)
        pieces = [piece for chunk in chunks for piece in segmenter.feed(chunk)]
        return _spans(pieces + segmenter.close(), np.concatenate(chunks))

    assert not transmissions([silence]), "silence holds no transmission"
    whole = transmissions([samples])
    assert len(whole) == 2, f"two transmissions were sent, and {len(whole)} found"
    for chunk_count in (2, 20, 2000):
        cuts = np.sort(rng.integers(len(samples), size=chunk_count))
        assert transmissions(np.split(samples, cuts)) == whole, (
            "chunking must not move transmissions"
        )


def _spans(pieces: list[api.Speech], samples: api.Samples) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    is_open = False
    for piece in pieces:
        start, end = piece.start_sample, piece.start_sample + len(piece.samples)
        assert np.array_equal(piece.samples, samples[start:end]), (
            "start_sample must locate the piece"
        )
        if is_open:
            assert start == spans[-1][1], "a transmission's pieces must follow without a gap"
            start = spans.pop()[0]
        spans.append((start, end))
        is_open = not piece.is_last
    assert not is_open, "close must end the open transmission"
    return spans
