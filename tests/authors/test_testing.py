"""The contract checks catch the mistakes that they are for."""

import numpy as np
import pytest

from edgelid import api, testing


class Forgetful(api.Scorer):
    level = 0.0

    def fit(self, data, folder):
        self.level = 1.0

    def run(self, hypotheses):
        return api.Scores({"level": np.array([self.level])}, 1.0)


class Remembering(api.Scorer):
    calls = 0

    def run(self, hypotheses):
        self.calls += 1
        return api.Scores({"calls": np.array([self.calls])}, 1.0)


class InfiniteOnSilence(api.Scorer):
    def run(self, hypotheses):
        return api.Scores({"rate": np.array([len(hypotheses["es"].tokens) or np.inf])}, 1.0)


class ThreeValues(api.Scorer):
    def run(self, hypotheses):
        return api.Scores({"three": np.zeros(3)}, 1.0)


class Pickling(Forgetful):
    def fit(self, data, folder):
        (folder / "model.pkl").touch()


@pytest.mark.parametrize(
    ("scorer", "promise"),
    [
        (Forgetful, "load must restore"),
        (Remembering, "keep nothing"),
        (InfiniteOnSilence, "finite"),
        (ThreeValues, "a value per language"),
        (Pickling, "model.pkl"),
    ],
)
def test_a_faulty_stage_fails(scorer, promise):
    with pytest.raises(AssertionError, match=promise):
        testing.check_stage(scorer, takes="hypotheses")


def test_a_segmenter_that_depends_on_chunking_fails(example):
    class Hasty(example.Gate):
        def feed(self, samples):
            pieces = super().feed(samples)
            return pieces if len(samples) > 200 else pieces + self.close()

    with pytest.raises(AssertionError, match="chunking"):
        testing.check_segmenter(Hasty)


def test_a_stereo_source_fails():
    class Stereo(api.Source):
        def chunks(self):
            yield api.Chunk(api.Audio(np.zeros((80, 2), np.float32), 8000))

    with pytest.raises(AssertionError, match="mono"):
        testing.check_source(Stereo)


def test_a_sink_that_expects_only_reports_fails():
    class Naive(api.Sink):
        def send(self, event):
            print(event.decision)

    with pytest.raises(AttributeError, match="decision"):
        testing.check_sink(Naive)
