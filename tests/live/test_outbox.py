from hypothesis import given
from hypothesis import strategies as st

from edgelid.api import Fault, Heartbeat, Level
from edgelid.live.outbox import Outbox
from tests.bridge.console import report


def emptied(outbox):
    return list(iter(lambda: outbox.take(0, late_before_s=0), None))


def test_finals_overtake_provisionals_and_replace_their_own():
    outbox = Outbox(10, live=True)
    level, other, final = Level("a", -20), report(2, "b", final=False), report(1, "a")
    for event in (Level("a", -30), level, report(1, "a", final=False), other, final):
        outbox.put(event)
    assert emptied(outbox) == [final, other, level]
    assert (outbox.shed, outbox.dropped) == (1, 0)


def test_a_fault_that_comes_and_goes_leaves_its_latest_state_last():
    outbox = Outbox(10, live=True)
    for cleared in [False, True] * 100 + [False]:
        outbox.put(Fault("mic", "gone", cleared))
        outbox.put(Heartbeat((), 0))
    assert [getattr(event, "cleared", None) for event in emptied(outbox)] == [None, True, False]


@given(st.lists(st.sampled_from(["final", "provisional", "take"]), max_size=60), st.booleans())
def test_every_report_is_delivered_in_order_or_counted(steps, live):
    outbox, taken = Outbox(3, live), []
    for number, step in enumerate(steps):
        if step == "take":
            taken.append(outbox.take(0, 0))
        else:
            outbox.put(report(number, final=step == "final"))
        assert outbox.finals <= 3
    taken = [event for event in taken + emptied(outbox) if event]
    finals = [event.transmission for event in taken if event.decision.final]
    assert finals == sorted(finals)
    assert len(finals) + outbox.dropped == steps.count("final")
    assert len(taken) - len(finals) + outbox.shed == steps.count("provisional")


def test_a_flood_on_one_channel_neither_loses_nor_delays_anothers_finals():
    outbox = Outbox(100, live=True)
    for number in range(5000):
        outbox.put(report(number, "tower" if number % 1000 == 0 else "faulty"))
    taken = [event.transmission for event in emptied(outbox)]
    assert taken == [*range(0, 5000, 1000), *range(4905, 5000)]
    assert outbox.dropped == 4900
