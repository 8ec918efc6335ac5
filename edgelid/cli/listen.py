import os
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from edgelid.cli.listen_options import ListenOptions, listen_options
from edgelid.cli.reporting import print_error
from edgelid.errors import EdgelidError
from edgelid.text.printable import printable

if TYPE_CHECKING:
    from edgelid.plugin.events import Fault


@click.command()
@listen_options
@click.option("--realtime", is_flag=True, help="Play files at their own speed, not at once.")
def listen(options: ListenOptions, realtime: bool) -> None:
    """Identify each transmission as it is heard. By default, microphone to terminal."""
    from edgelid.live.heap import keep_heap_small
    from edgelid.live.listener import Listener
    from edgelid.live.setup import Setup

    keep_heap_small()
    setup = Setup(options.read(), realtime=realtime)
    listener = Listener(setup, _log, is_service=options.config is not None)
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: listener.stop())
    # A normal exit would wait for any lock that a stuck thread holds.
    try:
        listener.run()
    except EdgelidError as error:
        if not listener.is_stuck:
            raise
        print_error(error)
        os._exit(1)
    if listener.is_stuck:
        os._exit(0)


def _log(fault: "Fault") -> None:
    with suppress(OSError):  # standard error may be on the very disk that is full
        # Not click.echo, which would write past the terminal sink and into its meters.
        line = printable(f"edgelid: {fault.component}: {fault.message}")
        print(line, file=sys.stderr, flush=True)
