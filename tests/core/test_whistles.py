import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid import Heard
from edgelid.engine.whistles import WhistleFilter

RATE_HZ = 8000


def tone(length, hz, drift_hz_per_s=0, rate_hz=RATE_HZ):
    """Of unit power."""
    frequencies_hz = hz + drift_hz_per_s * np.arange(length) / rate_hz
    return (np.sqrt(2) * np.sin(2 * np.pi * np.cumsum(frequencies_hz) / rate_hz)).astype(np.float32)


def finals(engine, samples, carrier=None):
    stream = engine.stream(RATE_HZ, provisional=False)
    return stream.feed(samples, carrier) + stream.close()


@pytest.mark.parametrize("language", ["es", "en"])
@pytest.mark.parametrize(
    ("tones", "over_speech_db"),
    [([(900, 0)], 3), ([(450, 20)], 10), ([(2200, -50)], 10), ([(700, 0), (1630, 5)], 3)],
)
def test_a_whistle_does_not_hide_a_call(engine, speech, language, tones, over_speech_db):
    voice = speech[language].resampled(RATE_HZ).samples
    whistle = sum(tone(len(voice), *each) for each in tones) * 10 ** (over_speech_db / 20)
    samples = np.pad(0.03 * (voice / voice.std() + whistle), RATE_HZ)
    [final] = finals(engine, samples)
    assert final.language == language and final.end_s - final.start_s > 3
    assert engine.identify(samples, RATE_HZ).language == language


@pytest.mark.parametrize("hiss", [0, 0.01])
@pytest.mark.parametrize(("hz", "drift_hz_per_s"), [(300, 0), (1000, 0), (900, 30), (3000, -80)])
def test_a_tone_alone_is_no_speech(engine, hz, drift_hz_per_s, hiss):
    samples = 0.2 * tone(6 * RATE_HZ, hz, drift_hz_per_s)
    samples += np.random.default_rng(0).normal(0, hiss, len(samples))
    decisions = [*finals(engine, samples), *finals(engine, samples, carrier=True)]
    assert {each.status for each in (*decisions, engine.identify(samples, RATE_HZ))} == {
        "no_speech"
    }


@given(st.sampled_from([8000, 11_025, 16_000]), st.floats(300, 3400), st.lists(st.floats(0, 1)))
def test_a_tone_loses_30_db_however_it_is_cut(rate_hz, hz, cuts):
    samples = tone(2 * rate_hz, hz, 5, rate_hz)
    whole = WhistleFilter(rate_hz).feed(samples.copy())
    assert whole[round(0.55 * rate_hz) :].std() < 10 ** (-30 / 20)
    chunks = np.split(samples, sorted(int(cut * len(samples)) for cut in cuts))
    np.testing.assert_array_equal(
        np.concatenate([*map(WhistleFilter(rate_hz).feed, chunks)]), whole
    )


def test_speech_passes_unchanged(speech):
    for audio in speech.values():
        filtered = WhistleFilter(audio.rate_hz).feed(audio.samples.copy())
        np.testing.assert_array_equal(filtered, audio.samples)


def test_the_callers_audio_keeps_its_whistle(engine):
    samples = tone(2 * RATE_HZ, 900)
    events = engine.stream(RATE_HZ, audio=True).push(samples, carrier=True)
    heard = np.concatenate([each.audio.samples for each in events if isinstance(each, Heard)])
    np.testing.assert_array_equal(heard, tone(2 * RATE_HZ, 900))
    np.testing.assert_array_equal(samples, heard)
