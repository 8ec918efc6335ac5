import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid.training import effects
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


@pytest.mark.parametrize("rate_hz", [8000, 16_000, 48_000])
@pytest.mark.parametrize("codec", [effects.through_mp3, effects.through_telephone_codec])
def test_a_codec_keeps_the_timing(codec, rate_hz, speech):
    samples = speech["es"].resampled(rate_hz).samples[: 2 * rate_hz]
    heard = codec(samples, rate_hz, np.random.default_rng(0))
    correlation = np.fft.irfft(np.fft.rfft(heard) * np.fft.rfft(samples).conj())
    assert correlation.argmax() == 0


def test_music_comes_at_the_length_asked_for_and_in_other_keys():
    tone = np.sin(2 * np.pi * 500 / RATE_HZ * np.arange(RATE_HZ), dtype=np.float32)
    radio, rng = RadioChannel(RATE_HZ, music=[tone, 0 * tone]), np.random.default_rng(0)
    stretches = [radio.some_music(2, rng) for _ in range(10)]
    assert [len(each) for each in stretches] == pytest.approx([2 * RATE_HZ] * 10, abs=2)
    pitches_hz = {np.abs(np.fft.rfft(each)).argmax() / 2 for each in stretches}
    assert len(pitches_hz) > 5
    assert 350 <= min(pitches_hz) < 500 < max(pitches_hz) <= 700
