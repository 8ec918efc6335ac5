"""A progress bar on a terminal, and a line now and then anywhere else."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_LINE_EVERY_S = 60


def with_progress(items: Iterable[Item], label: str, total: int, done: int = 0) -> Iterator[Item]:
    """Yield `items`, showing progress on standard error. `done` counts work resumed from."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            yield from bar.track(items, total, done, description=escape(label))
        return
    last_line_s = time.monotonic()
    for count, item in enumerate(items, done):
        if time.monotonic() - last_line_s > _LINE_EVERY_S:
            last_line_s = time.monotonic()
            print(f"{label}: {count} of {total}", file=sys.stderr, flush=True)
        yield item
