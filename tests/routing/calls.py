"""Streams of events made by hand, whose samples say where they are from."""

import numpy as np

from edgelid import api

RATE_HZ = 16_000


def ramp(start, end):
    """Every sample is exact in 16 bits."""
    return api.Audio((np.arange(start, end) % 30_011 / 2**15).astype(np.float32), RATE_HZ)


def decision(answer, end=RATE_HZ, start=0, final=True):
    """`es`, `other`, `es?` for an uncertain one, or None for no speech."""
    span = start / RATE_HZ, end / RATE_HZ, final
    if answer is None:
        return api.Decision(*span, api.Status.NO_SPEECH)
    likeliest, confidence = answer.rstrip("?"), 0.6 if "?" in answer else 0.9
    shares = {"es": 0.01, "en": 0.02, api.OTHER: 0.005} | {likeliest: confidence}
    if "?" in answer or answer == api.OTHER:
        status = api.Status.UNCERTAIN if "?" in answer else api.Status.OTHER_LANGUAGE
        return api.Decision(*span, status, None, confidence, shares)
    return api.Decision(*span, api.Status.IDENTIFIED, answer, confidence, shares)


def call(number, *answers, start=0, end=None):
    """A second of audio before each answer. The last is the final."""
    events = [api.Opened(number, start / RATE_HZ)]
    for place, answer in enumerate(answers, 1):
        reached, final = start + place * RATE_HZ, place == len(answers)
        judged = decision(answer, end if final and end else reached, start, final)
        events += [api.Heard(number, ramp(reached - RATE_HZ, reached)), api.Decided(number, judged)]
    return events


def samples_of(events):
    heard = [event.audio.samples for event in events if isinstance(event, api.Heard)]
    return np.concatenate([np.zeros(0, np.float32), *heard])
