import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edgelid.training.radio import RadioChannel

RATE_HZ = 8000


def band_power(samples, low_hz, high_hz):
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    return (np.abs(np.fft.rfft(samples)) ** 2)[(low_hz <= hz) & (hz < high_hz)].mean()


@given(st.integers(0, 2**32), st.integers(1, 20_000), st.sampled_from([0, 1e-4, 1]))
def test_any_clip_keeps_its_length_and_stays_finite(seed, length, gain):
    rng = np.random.default_rng(seed)
    noise, recording, clip = (rng.normal(size=n).astype(np.float32) for n in (900, 9000, length))
    heard = RadioChannel(RATE_HZ, [noise], [recording]).transmit(gain * clip, rng)
    assert (heard.shape, heard.dtype) == (clip.shape, np.float32)
    assert np.abs(heard).max() < 2


def test_the_band_is_limited():
    rng = np.random.default_rng(0)
    white = rng.normal(size=RATE_HZ).astype(np.float32)
    heard = np.concatenate([RadioChannel(RATE_HZ).transmit(white, rng) for _ in range(30)])
    assert band_power(heard, 0, 80) < band_power(heard, 800, 2400) / 10


def test_a_real_recording_lends_its_spectrum():
    rng = np.random.default_rng(0)
    white = rng.normal(size=4 * RATE_HZ).astype(np.float32)
    muffled = np.convolve(white, np.ones(4, np.float32), "same")
    heard = RadioChannel(RATE_HZ, recordings=[muffled]).imitate_recording(white, rng)

    def tilt(samples):
        return band_power(samples, 200, 600) / band_power(samples, 2600, 3000)

    assert 0.7 < tilt(heard) / tilt(muffled) < 1.4
