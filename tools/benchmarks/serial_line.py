"""How long finals take to cross a slow serial line while every channel is busy."""

import os
import random
import statistics
import threading
import time

import click

from edgelid.api import ChannelHealth, Decision, Event, Heartbeat, Report, Started, Status
from edgelid.engine.checkpoints import STREAMED_EVERY_S
from edgelid.host import PluginHost
from edgelid.live.engine_worker import HEARTBEAT_S
from edgelid.live.faults import Faults
from edgelid.live.outbox import Outbox
from edgelid.live.sink_worker import SinkWorker
from edgelid_bridge.frames import Damage, FrameReader


def traffic(channels: tuple[str, ...], seconds: int) -> list[tuple[float, Event]]:
    """Transmissions of 2 to 7 s with 0.4 s between them, and heartbeats, in order of time."""
    chance, number = random.Random(0), 0
    health = tuple(ChannelHealth(channel, "ok", None) for channel in channels)
    events: list[tuple[float, Event]] = [
        (at_s, Heartbeat(health, 0)) for at_s in range(0, seconds, HEARTBEAT_S)
    ]
    for channel in channels:
        start_s = 0.0
        while start_s + (length_s := chance.uniform(2, 7)) < seconds:
            number += 1
            pieces = range(1, int(length_s / STREAMED_EVERY_S) + 1)
            for at_s in [*(count * STREAMED_EVERY_S for count in pieces), length_s]:
                decision = Decision(0, at_s, at_s == length_s, Status.IDENTIFIED, "es", 0.99)
                events.append((start_s + at_s, Report(channel, number, time.time(), decision)))
            start_s += length_s + 0.4
    return sorted(events, key=lambda timed: timed[0])


def time_finals(console: int, baud: int, count: int, arrived_s: dict[int, float]) -> None:
    """A pty delivers a frame at once, so the time that it would spend on a wire is added."""
    reader = FrameReader()
    while len(arrived_s) < count:
        data = os.read(console, 4096)
        for message in reader.feed(data):
            if not isinstance(message, Damage) and message.get("final"):
                arrived_s[message["transmission"]] = time.monotonic() + len(data) * 10 / baud


@click.command(help=__doc__)
@click.option("--baud", default=9600)
@click.option("--channels", default=4)
@click.option("--seconds", default=120)
def main(baud: int, channels: int, seconds: int) -> None:
    names = tuple(f"radio-{number}" for number in range(channels))
    events = traffic(names, seconds)
    reports = [(at_s, event) for at_s, event in events if isinstance(event, Report)]
    due_s = {report.transmission: at_s for at_s, report in reports if report.decision.final}
    arrived_s: dict[int, float] = {}

    console, device = os.openpty()
    sink = PluginHost().build("sink", "serial", {"port": os.ttyname(device), "baud": baud})
    outbox, hello = Outbox(len(events), live=True), Started(names, ("es", "en"))
    worker = SinkWorker("serial", sink, outbox, hello, Faults(print), must_open=True)
    timer = threading.Thread(
        target=time_finals, args=(console, baud, len(due_s), arrived_s), daemon=True
    )
    timer.start()
    worker.start()
    start_s = time.monotonic()
    for at_s, event in events:
        time.sleep(max(0, start_s + at_s - time.monotonic()))
        worker.post(event)
    timer.join(seconds)

    delays_s = [at_s - start_s - due_s[number] for number, at_s in arrived_s.items()]
    print(f"finals: {len(arrived_s)} of {len(due_s)}")
    print(f"delay: median {statistics.median(delays_s):.3f} s, worst {max(delays_s):.3f} s")
    print(f"provisionals shed: {outbox.shed} of {len(reports) - len(due_s)}")


if __name__ == "__main__":
    main()
