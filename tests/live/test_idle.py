"""An idle channel is read seldom, and that must cost no time once it stirs."""

import os
import subprocess
import threading

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edgelid import api
from edgelid.host import PluginHost
from edgelid.plugin.idle import IDLE_SLACK_S, MAX_HELD_S, IdleGate
from tests import needs
from tests.live.rig import PATIENCE_S, wait_until


def test_a_source_gets_slack_until_the_very_block_that_stirs(rig, word):
    hiss = np.random.default_rng(0).normal(0, 0.001, 4000).astype(np.float32)
    slacks_s, has_ended = [], threading.Event()

    class Card(api.Source):
        def chunks(self):
            while not self.slack_s:
                yield from (api.Chunk(api.Audio(hiss, 8000)), None)
            for samples in (hiss, word):
                yield from (api.Chunk(api.Audio(samples, 8000)), None)
                slacks_s.append(self.slack_s)
            has_ended.set()

    rig(card=Card).start(["card"])
    assert has_ended.wait(PATIENCE_S)
    assert slacks_s == [IDLE_SLACK_S, 0]


def test_a_long_pause_does_not_hold_back_its_final(rig, word):
    hiss = np.random.default_rng(0).normal(0, 0.001, 800).astype(np.float32)
    slacks_s = []

    class Card(api.Source):
        def chunks(self):
            for samples in [word, *[hiss] * 70]:
                yield from (api.Chunk(api.Audio(samples, 8000)), None)
                slacks_s.append(self.slack_s)

    assert rig(card=Card).start(["card"], max_pause_s=5).join() is None
    assert not any(slacks_s[:55]) and slacks_s[-1]


CHUNKS = st.tuples(
    st.sampled_from([0, 160, 5000]),
    st.sampled_from([8000, 8000, 16000]),
    st.sampled_from([None, None, True]),
    st.sampled_from([None, None, "overflow"]),
    st.sampled_from([True, True, False]),
)


@given(st.lists(CHUNKS, max_size=30))
def test_holding_back_keeps_every_sample_and_loss_in_its_place(drawn):
    def spelt_out(chunks):
        return [
            each
            for chunk in chunks
            for each in [chunk.loss] * bool(chunk.loss)
            + [(x, chunk.audio.rate_hz, chunk.carrier) for x in chunk.audio.samples[::40].tolist()]
        ]

    gate, sent, taken = IdleGate(), [], []
    for length, rate_hz, carrier, loss, is_steady in [(20000, 8000, None, None, True), *drawn]:
        samples = np.arange(length) % 2 + len(sent) if is_steady else np.arange(length) ** 2
        sent.append(api.Chunk(api.Audio(samples.astype(np.float32), rate_hz), 1, carrier, loss))
        taken += [delivery.chunk for delivery in gate.admit(sent[-1])]
        sent_s, taken_s = (sum(c.audio.duration_s for c in each) for each in (sent, taken))
        assert sent_s - taken_s < (MAX_HELD_S if gate.is_idle else 1e-9)
    assert spelt_out(taken + [delivery.chunk for delivery in gate.release()]) == spelt_out(sent)


@needs.portaudio
@needs.program("pulseaudio")
def test_a_sound_card_delivers_as_seldom_as_its_slack_allows(sound_card, cleanup):
    sound_card.plug_in()
    mic = PluginHost([]).build("source", "mic", {"device": "pulse"})
    cleanup(mic.close)
    mic.open()
    chunks = filter(None, mic.chunks())
    mic.slack_s = IDLE_SLACK_S
    wait_until(lambda: all(next(chunks).audio.duration_s > 0.55 for _ in range(3)))
    mic.slack_s = 0.0
    wait_until(lambda: next(chunks).audio.duration_s < 0.1)


def test_a_silent_recording_on_standard_input_is_not_slowed(listen, speech):
    command = listen("--source", "stdin:s16le", "--sink", "jsonl", stdin=subprocess.PIPE)
    words = (speech["es"].resampled(8000).samples * 30000).astype("<i2").tobytes()
    for block in [bytes(4000)] * 4 * 3600 + [words]:  # an hour
        os.write(command.process.stdin.fileno(), block)
    command.process.stdin.close()
    assert command.finish(terminate=False)[0] == 0
    assert command.wait_for(final=True)[0]["start_s"] > 3599
