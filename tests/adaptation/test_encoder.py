"""A streaming model whose scores know nothing of a site's languages, though its encoder does."""

import numpy as np
import pytest

from edgelid import Engine, api
from edgelid.engine.scoring import Scoring
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.spec import ModelSpec, SegmenterSpec

RATE_HZ = 8000


@pytest.fixture
def encoder_model(tone_model):
    stages = (
        api.StageSpec("encoder", "recognizer", "tone-encoder", ("audio",)),
        api.StageSpec("unused", "recognizer", "tones", ("audio",)),
        api.StageSpec("even", "scorer", "even", ("encoder",)),
        api.StageSpec("classifier", "classifier", "softmax", ("even",)),
    )
    spec = ModelSpec(
        languages=("es", "en"),
        rate_hz=RATE_HZ,
        segmenter=SegmenterSpec("whole-file"),
        stages=stages,
    )
    write_bundle(tone_model, spec, {})


def test_it_learns_from_the_encoder_and_still_streams(encoder_model, adapt, site, say, out):
    assert "Adapting helps." in adapt(site(es=("es", 25), en=("en", 25))).stdout
    engine = Engine.load(out, explain=True)
    assert list(engine.model.schedule.streamed) == ["encoder", "even", "encoder-embedding"]
    assert not engine.model.schedule.windowed_scorers
    for language in ("es", "en"):
        samples, scoring = say(language, 4.3).astype(np.float32), Scoring(engine.model)
        for piece in np.split(samples, [RATE_HZ // 2, 3 * RATE_HZ]):
            scoring.add(piece)
            scoring.judge()
        whole = engine.model.outputs(api.Audio(samples, RATE_HZ))["site"]
        assert scoring.finish().probabilities == pytest.approx(whole, rel=0.01)
        assert engine.identify(samples, RATE_HZ).language == language
