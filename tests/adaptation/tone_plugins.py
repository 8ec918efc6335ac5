"""A model with no network, for languages that differ only in which tones they use."""

import numpy as np

from edgelid import api

EDGELID_API_VERSION = api.API_VERSION
TONE_S = 0.1
TONES_HZ = np.arange(400, 1600, 100)


class WholeFile(api.Segmenter):
    position = 0

    def feed(self, samples):
        self.position += len(samples)
        return [api.Speech(samples, self.position - len(samples), is_last=False)]

    def close(self):
        return [api.Speech(np.zeros(0, np.float32), self.position, is_last=True)]


class Tones(api.Recognizer):
    def run(self, audio):
        length = round(TONE_S * audio.rate_hz)
        frames = audio.samples[: len(audio.samples) // length * length].reshape(-1, length)
        spectra = np.abs(np.fft.rfft(frames))[:, np.round(TONES_HZ * TONE_S).astype(int)]
        tokens = tuple(str(row.argmax()) for row in spectra if row.max() > 1)
        return {"tones": api.Hypothesis(tokens, len(frames), len(tokens) * TONE_S)}


class Thirds(api.Scorer):
    """Low tones are Spanish, middle ones English, and high ones neither."""

    def run(self, decoded):
        [best] = decoded.values()
        thirds = [int(token) // 4 for token in best.tokens]
        shares = np.bincount(thirds, minlength=3).astype(np.float32) / max(len(thirds), 1)
        own, other = np.split(shares, [len(self.languages)])
        return api.Scores({"own": own, "other": other}, best.speech_s)


class Softmax(api.Classifier):
    def run(self, scores):
        odds = np.exp(8 * min(scores.speech_s, 4) * np.concatenate(list(scores.values.values())))
        names = [*self.languages, api.OTHER]
        return (
            dict(zip(names, (odds / odds.sum()).tolist(), strict=True)) if scores.speech_s else {}
        )


@api.hookimpl
def edgelid_segmenters():
    return {"whole-file": WholeFile}


@api.hookimpl
def edgelid_recognizers():
    return {"tones": Tones}


@api.hookimpl
def edgelid_scorers():
    return {"thirds": Thirds}


@api.hookimpl
def edgelid_classifiers():
    return {"softmax": Softmax}
