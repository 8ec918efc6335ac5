"""Two toy languages whose phones are tones, and stand-in stages that understand them."""

import itertools
from pathlib import Path

import numpy as np
import soundfile

from edgelid import api

RATE_HZ = 8000
WORDS = {"es": ["mano", "sano", "mono", "somos"], "en": ["seem", "mean", "seen", "knees"]}
_SOUNDS = {"seem": "sim", "mean": "min", "seen": "sin", "knees": "niz"}  # Spanish is as spelt
_TONES_HZ = dict(zip("aimnosz", range(400, 3200, 400), strict=True))
_PHONE_SAMPLES = 800
FRAME_SAMPLES = 80


def say(words: list[str], rng: np.random.Generator) -> api.Samples:
    time_s = np.arange(_PHONE_SAMPLES) / RATE_HZ
    envelope = 0.3 * np.hanning(_PHONE_SAMPLES)
    phones = [phone for word in words for phone in _SOUNDS.get(word, word)]
    tones = [envelope * np.sin(2 * np.pi * _TONES_HZ[phone] * time_s) for phone in phones]
    samples = np.pad(np.concatenate(tones), 2 * _PHONE_SAMPLES)
    return (samples + rng.normal(0, 0.01, len(samples))).astype(np.float32)


def write_corpus(folder: Path, clips_per_language: int = 24) -> Path:
    """Write clips with their transcripts, and return the manifest."""
    rng = np.random.default_rng(0)
    rows = ["path\tlanguage\tspeaker\ttext"]
    for language, number in itertools.product(WORDS, range(clips_per_language)):
        words = rng.choice(WORDS[language], rng.integers(3, 7)).tolist()
        soundfile.write(folder / f"{language}{number}.wav", say(words, rng), RATE_HZ)
        rows.append(f"{language}{number}.wav\t{language}\t{number}\t{' '.join(words)}")
    (folder / "toy.tsv").write_text("\n".join(rows))
    return folder / "toy.tsv"


class ToyFrontend(api.Frontend):
    def run(self, audio: api.Audio) -> api.Features:
        count = len(audio.samples) // FRAME_SAMPLES
        spectra = np.fft.rfft(audio.samples[: count * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES))
        bins = [hz * FRAME_SAMPLES // RATE_HZ for hz in _TONES_HZ.values()]
        return api.Features(np.log(np.abs(spectra[:, bins]) + 0.01), FRAME_SAMPLES / RATE_HZ)


class ToyAcousticModel(api.Recognizer):
    def run(self, features: api.Features) -> api.Emissions:
        logits = 4 * np.pad(features.frames, [(0, 0), (1, 0)])
        log_scores = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        speech_s = np.count_nonzero(logits.argmax(axis=1)) * features.frame_s
        return api.Emissions(
            log_scores, features.frame_s, api.CtcTopology([*_TONES_HZ]), float(speech_s)
        )


class ToyDecoder(api.Recognizer):
    def run(self, emissions: api.Emissions) -> api.Hypotheses:
        columns = [column for column, _ in itertools.groupby(emissions.log_scores.argmax(axis=1))]
        tokens = tuple(emissions.topology.phones[column - 1] for column in columns if column)
        frames, acoustic = len(emissions.log_scores), float(emissions.log_scores.max(axis=1).sum())
        foreign = {"es": tokens.count("i"), "en": tokens.count("o")}
        return {
            language: api.Hypothesis(tokens, frames, emissions.speech_s, acoustic - count, -count)
            for language, count in foreign.items()
        }


class ToyScorer(api.Scorer):
    def run(self, hypotheses: api.Hypotheses) -> api.Scores:
        paths = [hypotheses[language] for language in self.languages]
        fit = np.array([path.acoustic / path.frames for path in paths], np.float32)
        return api.Scores({"fit": fit}, paths[0].speech_s)


class ToyClassifier(api.Classifier):
    def run(self, *scores: api.Scores) -> api.Probabilities:
        best = self.languages[scores[0].values["fit"].argmax()]
        return {language: float(language == best) for language in self.languages}


class ToySegmenter(api.Segmenter):
    """Stage checks cut their own audio, but a model must name a segmenter."""

    def feed(self, samples: api.Samples) -> list[api.Speech]:
        return []

    def close(self) -> list[api.Speech]:
        return []
