import random
import subprocess

import numpy as np

from edgelid import Engine
from edgelid.api import Audio
from edgelid.corpus.manifest import Clip
from tests import needs
from tools.synthesis.alignment import PAUSE, AlignedRecording, align
from tools.synthesis.splicer import Splicer

RATE_HZ = 16_000
PHONE_S = 0.1
TONES_HZ = {PAUSE: 0, "a": 400, "b": 800, "c": 1200, "d": 1600}


def recording(phones, detuning=1.0):
    """Each phone is a tone."""
    phones = (PAUSE, *phones, PAUSE)
    hz = np.repeat([TONES_HZ[phone] * detuning for phone in phones], round(PHONE_S * RATE_HZ))
    samples = np.sin(2 * np.pi * hz * np.arange(len(hz)) / RATE_HZ).astype(np.float32)
    edges_s = np.arange(len(phones) + 1) * PHONE_S
    return AlignedRecording("es", Audio(samples, RATE_HZ), phones, edges_s)


def tones_hz(samples):
    """The tone in the first half of each phone. A clip starts halfway through a pause."""
    starts = np.arange(0.56 * PHONE_S, len(samples) / RATE_HZ - PHONE_S, PHONE_S) * RATE_HZ
    windows = [samples[start : start + 400] for start in starts.astype(int)]
    return [int(np.abs(np.fft.rfft(window)).argmax()) * RATE_HZ // 400 for window in windows]


def test_phones_that_were_never_recorded_together_are_said_in_order():
    splicer = Splicer([recording("abc"), recording("cdb"), recording("da")])
    spoken = splicer.speak("abdcda", random.Random(0))
    assert tones_hz(spoken) == [TONES_HZ[phone] for phone in "abdcda"]


def test_a_recording_can_be_kept_out():
    original = recording("abc")
    splicer = Splicer([original, recording("ab", 1.1), recording("bc", 1.1)])
    for seed in range(5):
        spoken = splicer.speak("abc", random.Random(seed), without=original)
        assert tones_hz(spoken) == [440, 880, 1320]


@needs.program("espeak-ng")
def test_alignment_finds_each_phone_in_turn(tmp_path):
    path = tmp_path / "clip.wav"
    subprocess.run(["espeak-ng", "-v", "it", "-w", path, "una pista verde"], check=True)
    aligned = align(
        Clip(path, "it", text="una pista verde"), Engine.load("es-en-classic").model, 8000
    )
    assert "".join(aligned.phones).replace(PAUSE, "").startswith("unapistaβ")
    assert (np.diff(aligned.edges_s) > 0).all()
    assert abs(aligned.edges_s[-1] - aligned.audio.duration_s) < 0.05
