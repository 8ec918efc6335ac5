import numpy as np
import pytest
import soundfile

from edgelid import Engine
from edgelid.audio.files import read_blocks
from edgelid.model.shipped import shipped_models


def finals(engine, samples, rate_hz, carrier=None):
    stream = engine.stream(rate_hz, provisional=False)
    return stream.feed(samples, carrier) + stream.close()


@pytest.mark.parametrize("model", shipped_models())
@pytest.mark.parametrize("gain", [2.0**-12, 2.0**-16])
def test_faint_speech_gets_the_same_answer_in_every_interface(model, speech, gain, tmp_path):
    engine, rate_hz = Engine.load(model), speech["es"].rate_hz
    loud = np.pad(speech["es"].samples, 2 * rate_hz)
    faint = (loud * gain * 2**31).astype(np.int32)
    soundfile.write(tmp_path / "faint.wav", faint, rate_hz, "PCM_32")
    expected = engine.identify(loud, rate_hz)
    [streamed] = finals(engine, faint, rate_hz)
    [signalled] = finals(engine, np.trim_zeros(faint), rate_hz, carrier=True)
    from_file = engine.identify_blocks(read_blocks(tmp_path / "faint.wav"))
    for decision in (engine.identify(faint, rate_hz), streamed, from_file):
        assert decision.language == expected.language == signalled.language == "es"
        assert decision.confidence == pytest.approx(expected.confidence, abs=0.03)
        assert decision.end_s == pytest.approx(expected.end_s, abs=0.3)


def test_a_channel_that_is_turned_down_is_followed(engine, speech):
    es, en = (speech[name].resampled(8000).samples for name in ("es", "en"))
    samples = np.concatenate([es, np.zeros(31 * 8000), en * 1e-5, np.zeros(8000), es])
    assert [each.language for each in finals(engine, samples, 8000)] == ["es", "en", "es"]


@pytest.mark.parametrize("density", [0.002, 0.02, 0.25, 0.6])
def test_dither_is_still_silence(engine, density):
    shares = [density / 2, 1 - density, density / 2]
    samples = np.random.default_rng(0).choice(np.int16([-1, 0, 1]), 20 * 16_000, p=shares)
    assert engine.stream(16_000).push(samples) == []
