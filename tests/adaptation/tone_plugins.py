"""A model with no network, for languages that differ only in which tones they use."""

from types import SimpleNamespace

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


def spectra_of(audio):
    length = round(TONE_S * audio.rate_hz)
    frames = audio.samples[: len(audio.samples) // length * length].reshape(-1, length)
    return np.abs(np.fft.rfft(frames))[:, np.round(TONES_HZ * TONE_S).astype(int)]


class Tones(api.Recognizer):
    def run(self, audio):
        spectra = spectra_of(audio)
        tokens = tuple(str(row.argmax()) for row in spectra if row.max() > 1)
        return {"tones": api.Hypothesis(tokens, len(spectra), len(tokens) * TONE_S)}


class Thirds(api.Scorer):
    """Low tones are Spanish, middle ones English, and high ones neither."""

    def run(self, decoded):
        [best] = decoded.values()
        thirds = [int(token) // 4 for token in best.tokens]
        shares = np.bincount(thirds, minlength=3).astype(np.float32) / max(len(thirds), 1)
        own, other = np.split(shares, [len(self.languages)])
        return api.Scores({"own": own, "other": other}, best.speech_s)


class PieceByPiece(api.Streaming):
    """For a stage that needs no context, and is fed whole tones."""

    def start(self):
        return SimpleNamespace(feed=lambda piece, is_last: self.run(piece))


class ToneEncoder(PieceByPiece, api.Recognizer):
    def run(self, audio) -> api.Emissions:
        hidden = spectra_of(audio).astype(np.float32)
        blanks, speech_s = np.zeros((len(hidden), 1), np.float32), len(hidden) * TONE_S
        return api.Emissions(blanks, TONE_S, api.CtcTopology([]), speech_s, {"hidden": hidden})


class Even(PieceByPiece, api.Scorer):
    def run(self, emissions):
        values = {"own": np.zeros(2, np.float32), "other": -np.ones(1, np.float32)}
        return api.Scores(values, emissions.speech_s)


class Softmax(api.Classifier):
    def run(self, scores):
        odds = np.exp(8 * min(scores.speech_s, 4) * np.concatenate(list(scores.values.values())))
        names = [*self.languages, api.OTHER]
        return (
            dict(zip(names, (odds / odds.sum()).tolist(), strict=True)) if scores.speech_s else {}
        )


class Likest(api.SiteClassifier):
    """Answers with the class whose clips had the likest tokens."""

    @classmethod
    def wiring(cls, stages, outputs, words):
        prior = api.StageSpec("prior", "scorer", "prior", (stages[-1].name, *stages[-1].inputs))
        tokens = api.StageSpec("tokens", "scorer", "site-tokens", ("tones",))
        own = api.StageSpec("likest", "classifier", "likest", ("prior", "tokens"))
        return [*stages, prior, tokens, own]

    def adapt(self, examples, folder):
        pass

    def run(self, prior, tokens):
        likest = max(self.languages, key=lambda name: tokens.values[name][0])
        return {name: float(name == likest) for name in self.languages} if prior.speech_s else {}


@api.hookimpl
def edgelid_segmenters():
    return {"whole-file": WholeFile}


@api.hookimpl
def edgelid_recognizers():
    return {"tones": Tones, "tone-encoder": ToneEncoder}


@api.hookimpl
def edgelid_scorers():
    return {"thirds": Thirds, "even": Even}


@api.hookimpl
def edgelid_classifiers():
    return {"softmax": Softmax, "likest": Likest}
