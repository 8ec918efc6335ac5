from edgelid_bridge.continuity import Continuity
from edgelid_bridge.frames import encode_frame
from tests import needs

# boot, seq, whether that shows a restart, and how many frames it shows were missed
HISTORY = [
    (7, 40, False, 0),
    (7, 41, False, 0),
    (7, 44, False, 2),
    (8, 0, True, 0),
    (9, 3, True, 3),
    (9, 2**32 - 1, False, 2**32 - 5),
    (9, 0, False, 0),
]
SENT = [{"v": 1, "type": "heartbeat", "boot": boot, "seq": seq} for boot, seq, *_ in HISTORY]


def test_python_sees_gaps_and_restarts():
    continuity = Continuity()
    for message, (*_, restarted, missed) in zip(SENT, HISTORY, strict=True):
        gap = [{"type": "gap", "missed": missed}] if missed else []
        assert continuity.breaks_before(message) == [{"type": "restart"}] * restarted + gap


@needs.program("cc")
def test_c_sees_gaps_and_restarts(receive_in_c):
    received = receive_in_c(b"".join(map(encode_frame, SENT)))
    assert [(m["boot"], m["seq"], m["restarted"], m["missed"]) for m in received] == HISTORY
