import threading

import numpy as np

from edgelid import api
from tests.live.rig import PATIENCE_S, wait_until


def test_a_flood_of_squelch_changes_costs_no_other_channel_a_final(rig, word):
    received, has_begun, is_free = [], threading.Event(), threading.Event()

    class Chatter(api.Source):
        def chunks(self):
            while not has_begun.wait(0.1):
                yield None
            for carrier in [True, False] * 300:
                yield api.Chunk(api.Audio(np.zeros(160, np.float32), 8000), carrier=carrier)

    class Slow(api.Sink):
        def send(self, event):
            is_free.wait(PATIENCE_S)
            if isinstance(event, api.Report) and event.decision.final:
                received.append(event.channel)

    running = rig(chatter=Chatter, slow=Slow)
    running.start(["radio", "chatter"], ["slow"], queued_finals=50)
    for _ in range(3):
        running.transmit(word)
    running.finals(3)
    has_begun.set()
    wait_until(lambda: running.finals()[-1].transmission == 303)
    is_free.set()
    running.stop()
    assert (received.count("radio"), len(received)) == (3, 50)
