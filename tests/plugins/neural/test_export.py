import numpy as np
import pytest

from edgelid import api
from edgelid_plugins.recognizers.neural.recognizer import NeuralRecognizer
from tests import needs

pytestmark = needs.module("torch", "the train extra")


@pytest.fixture(scope="module")
def sample(engine, speech):
    import torch

    heard = [engine.model.outputs(audio.resampled(8000))["mel"].frames for audio in speech.values()]
    return [torch.from_numpy(frames[: len(frames) // 4 * 4]) for frames in heard]


@pytest.fixture
def network():
    import torch

    from edgelid_plugins.recognizers.neural.network.encoder import Network

    torch.manual_seed(0)
    network = Network(60, 64, 128, depth=2, phones=10, classes=3)
    with torch.no_grad():
        for block in network.blocks:  # as uneven as Whisper's
            block.attention_norm.weight.uniform_(0.2, 4)
            block.feed_forward_norm.bias.normal_()
    return network


def phones_of(network, features):
    return network(features[None]).phone_log_posteriors.detach().numpy()


def recognizer_of(network, folder):
    from edgelid_plugins.recognizers.neural.network.export import export

    export(network, folder / "encoder.onnx")
    api.save_arrays(
        folder / "phones.npz", phones=list("abcdefghij"), sure_posterior=1.1, chunking=(12, 48)
    )
    recognizer = NeuralRecognizer(NeuralRecognizer.Settings(blank_penalty=0), ("es", "en"), 8000)
    recognizer.load(folder)
    return recognizer


def test_a_stream_gives_each_chunk_at_once_and_as_training_heard_it(tmp_path, network, sample):
    import torch

    features = torch.cat(3 * sample)  # longer than the context and the table of positions
    stream, rng = recognizer_of(network, tmp_path).start(), np.random.default_rng(0)
    pieces = np.split(features.numpy(), [0, *np.sort(rng.integers(len(features), size=60))])
    given, fed = [], 0
    for piece in pieces:
        given += list(stream.feed(api.Features(piece, 0.01)).log_scores)
        fed += len(piece)
        assert len(given) == fed // 48 * 12
    given += list(stream.feed(api.Features(pieces[0], 0.01), is_last=True).log_scores)
    np.testing.assert_allclose(given, phones_of(network, features)[0], atol=1e-3)


@pytest.mark.parametrize("frames", [47, 48])  # the second leaves the last piece no frame of its own
def test_a_short_call_in_doubt_ends_with_the_votes_of_hindsight(tmp_path, network, sample, frames):
    import torch

    features, recognizer = sample[0][: 4 * frames], recognizer_of(network, tmp_path)
    stream, pieces = recognizer.start(), np.split(features.numpy(), [48, 96, 144, 4 * frames])
    given = [stream.feed(api.Features(piece, 0.01), is_last=not len(piece)) for piece in pieces]
    with torch.no_grad():
        [expected] = network(features[None], torch.zeros(frames, frames)).language_logits
        assert (network(features[None]).language_logits - expected).abs().max() > 0.01
    for heard in (
        api.joined("emissions", given),
        recognizer.run(api.Features(features.numpy(), 0.01)),
    ):
        logits = heard.extras["language_votes"].sum(axis=0) / heard.speech_s
        np.testing.assert_allclose(logits, expected, atol=0.005)


def test_a_unit_that_nothing_reads_survives_calibration(network, sample):
    from edgelid_plugins.recognizers.neural.network import quantisation

    network.blocks[0].contract.weight.data[:, 0] = 0
    quantisation.calibrate_ranges(network, sample)
    assert np.isfinite(phones_of(network, sample[0])).all()


def test_calibration_changes_nothing_but_by_clipping(network, sample, monkeypatch):
    from edgelid_plugins.recognizers.neural.network import quantisation

    monkeypatch.setattr(quantisation, "_CLIPPED_SHARE", 0)
    before = phones_of(network, sample[0])
    quantisation.calibrate_ranges(network, sample)
    assert all(0 < layer.input_step < 1 for layer in network.clipped_layers())
    np.testing.assert_allclose(phones_of(network, sample[0]), before, atol=0.005)


def test_both_graphs_give_the_networks_answer(tmp_path, network, sample):
    import torch

    from edgelid_plugins.recognizers.neural.network import quantisation

    quantisation.calibrate_ranges(network, sample)
    features = torch.cat(3 * sample)  # longer than the table of positions
    expected = phones_of(network, features)

    def error(exported):
        emissions = recognizer_of(exported, tmp_path).run(api.Features(features.numpy(), 0.01))
        return np.std(emissions.log_scores - expected)

    assert error(network) < 1e-4
    assert 1e-4 < error(quantisation.quantised(network, sample)) < 0.005


def test_rounding_errors_make_up_for_each_other_and_pairs_fit_16_bits(network, sample):
    from edgelid_plugins.recognizers.neural.network import quantisation

    for layer, used in quantisation.estimate_hessians(network, sample).items():
        weight = layer.weight.detach()
        levels, steps = quantisation.round_weights(weight, used)
        errors = [each * steps - weight.T for each in (levels, (weight.T / steps).round())]
        ours, plain = (
            (error.T @ used.input_covariance @ error * used.output_sensitivity).sum()
            for error in errors
        )
        assert ours < 0.7 * plain
        pairs = levels.int().unflatten(0, (-1, 2))
        assert 255 * max(pairs.relu().sum(1).max(), (-pairs).relu().sum(1).max()) < 2**15
