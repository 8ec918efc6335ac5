import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st

from edgelid import EdgelidError, api
from edgelid_plugins.frontends.plp_stream import plp_cepstra

SAMPLES = np.random.default_rng(0).normal(0.05, 0.1, 4000).astype(np.float32)


def frames_of(frontend, samples):
    return frontend.run(api.Audio(samples, 8000)).frames


@given(st.lists(st.integers(0, len(SAMPLES)), max_size=30))
def test_frames_are_the_same_however_the_audio_is_cut(build, cuts):
    frontend = build("frontend", "mf-plp", normalise=False)
    stream = frontend.plp_stream()
    pieces = [stream.feed(chunk) for chunk in np.split(SAMPLES, sorted(cuts))]
    streamed = np.concatenate([*pieces, stream.close()])
    assert streamed.shape == (47, 39)
    np.testing.assert_allclose(streamed, frames_of(frontend, SAMPLES), atol=1e-4)


def test_a_stream_holds_back_only_four_frames(build):
    stream = build("frontend", "mf-plp").plp_stream()
    stream.feed(SAMPLES)
    assert len(stream.close()) == 4


def test_cepstra_are_those_of_the_all_pole_model_that_scipy_solves_for():
    hz = np.linspace(300, 3300, 22)
    power = np.random.default_rng(1).uniform(0.1, 10, 22)
    sensitivity = hz**4 * (hz**2 + 1200**2) / ((hz**2 + 400**2) ** 2 * (hz**2 + 3100**2))
    lags = np.fft.irfft(np.pad((power * sensitivity) ** (1 / 3), 1, "edge"))[:13]
    polynomial = np.r_[1, -scipy.linalg.solve_toeplitz(lags[:12], lags[1:])]
    spectrum = polynomial @ lags / np.abs(np.fft.rfft(polynomial, 4096)) ** 2
    expected = np.fft.irfft(np.log(spectrum))[:13]
    np.testing.assert_allclose(plp_cepstra(power[None], hz, 13)[0], expected, atol=1e-5)


def test_differentials_are_regression_slopes(build):
    frames = frames_of(build("frontend", "mf-plp", normalise=False), SAMPLES)
    slopes = np.polyfit(range(5), frames[18:23, :26], 1)[0]
    np.testing.assert_allclose(frames[20, 13:], slopes, atol=1e-5)


def test_gain_moves_only_c0(build):
    frontend = build("frontend", "mf-plp", normalise=False)
    change = frames_of(frontend, SAMPLES * 8) - frames_of(frontend, SAMPLES)
    np.testing.assert_allclose(change[:, 0], np.log(4), atol=1e-4)
    np.testing.assert_allclose(change[:, 1:], 0, atol=1e-4)


@pytest.mark.parametrize("length", [0, 1, 4000])
def test_silence_and_scraps_give_finite_frames(build, length):
    frames = frames_of(build("frontend", "mf-plp"), np.zeros(length, np.float32))
    assert len(frames) >= 3
    assert np.isfinite(frames).all()


def test_too_few_bands_are_refused(build):
    with pytest.raises(EdgelidError, match="bands must be at least coefficients"):
        build("frontend", "mf-plp", bands=5)
