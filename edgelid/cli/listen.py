import os
import signal
import sys
from collections.abc import Callable

import click

from edgelid.cli.listen_options import ListenOptions, listen_options
from edgelid.errors import EdgelidError

_LAST_WORDS_S = 2.0


@click.command()
@listen_options
@click.option("--realtime", is_flag=True, help="Play files at their own speed, not at once.")
def listen(options: ListenOptions, realtime: bool) -> None:
    """Identify each transmission as it is heard. By default, microphone to terminal."""
    from contextlib import redirect_stderr, redirect_stdout

    from edgelid.live.heap import keep_heap_small
    from edgelid.live.listener import Listener
    from edgelid.live.setup import Setup
    from edgelid.live.standard_streams import ErrorLog, WatchedStream

    keep_heap_small()
    stdout, stderr, log = WatchedStream(sys.stdout), WatchedStream(sys.stderr), ErrorLog()
    is_service, status = options.config is not None, 0
    with redirect_stdout(stdout), redirect_stderr(stderr):
        listener = Listener(
            Setup(options.read(), realtime=realtime),
            lambda fault: log.add(f"{fault.component}: {fault.message}"),
            is_service,
            is_output_blocked=lambda: stdout.is_blocked() or stderr.is_blocked(),
        )
        _handle_signals(listener.stop, is_service)
        try:
            listener.run()
        except EdgelidError as error:
            log.add(str(error))
            status = 1
        except BrokenPipeError:  # `| head` has seen enough, which click ends quietly
            if not listener.is_stuck:
                raise
            status = 1
        finally:
            has_logged = log.close(_LAST_WORDS_S)
    # A normal exit would wait for any lock that a stuck thread holds.
    if listener.is_stuck or not has_logged:
        os._exit(status)
    sys.exit(status)


def _handle_signals(stop: Callable[[], None], is_service: bool) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):  # the last is Windows's Ctrl-Break
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: stop())
    hang_up = getattr(signal, "SIGHUP", None)
    if hang_up and signal.getsignal(hang_up) is not signal.SIG_IGN:  # as under nohup
        # With no terminal to lose, it is logrotate's word to reopen the log, which needs none.
        is_daemon = is_service and not any(map(os.isatty, (0, 1, 2)))
        signal.signal(hang_up, lambda *_: None if is_daemon else stop())
