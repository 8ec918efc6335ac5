import numpy as np
import pytest

from edgelid.audio.samples import Audio
from edgelid.evaluation.clip_meter import ClipMeter, first_seconds


def measured(samples):
    meter = ClipMeter()
    list(meter.measuring([Audio(samples.astype(np.float32), 8000)]))
    return meter


@pytest.mark.parametrize("snr_db", [5, 15, 25])
def test_the_estimate_follows_the_noise_added(speech, snr_db):
    clean = speech["es"].resampled(8000).samples
    noise = np.random.default_rng(0).normal(0, clean.std() / 10 ** (snr_db / 20), len(clean))
    assert measured(clean + noise).snr_db() == pytest.approx(snr_db, abs=3)


def test_digital_silence_has_a_length_but_no_snr():
    meter = measured(np.zeros(4000))
    assert (meter.duration_s, meter.snr_db()) == (0.5, None)


@pytest.mark.parametrize(("max_s", "samples"), [(None, 24000), (0.5, 4000), (2, 16000), (9, 24000)])
def test_blocks_are_cut_to_the_sample(max_s, samples):
    blocks = [Audio(np.zeros(8000, np.float32), 8000)] * 3
    assert sum(len(block.samples) for block in first_seconds(blocks, max_s)) == samples
