"""An idle channel is read seldom, and that must cost no time once it stirs."""

import os
import subprocess
import threading

import numpy as np

from edgelid import api
from edgelid.host import PluginHost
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
    assert slacks_s == [0.5, 0]


@needs.portaudio
@needs.program("pulseaudio")
def test_a_sound_card_delivers_as_seldom_as_its_slack_allows(sound_card, cleanup):
    sound_card.plug_in()
    mic = PluginHost([]).build("source", "mic", {"device": "pulse"})
    cleanup(mic.close)
    mic.open()
    chunks = filter(None, mic.chunks())
    mic.slack_s = 0.5
    wait_until(lambda: all(next(chunks).audio.duration_s > 0.4 for _ in range(3)))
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
