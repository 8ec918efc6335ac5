"""What commands write to standard error, and what they keep off it."""

import faulthandler
import os
import sys

import click

from edgelid.terminal_text import printable


def print_error(error: Exception | str) -> None:
    click.echo(f"edgelid: {printable(' '.join(str(error).splitlines()))}", err=True)


def hide_decoder_chatter() -> None:
    """The MP3 decoder writes its doubts straight to descriptor 2. Keep that for Python alone."""
    if sys.stderr is None:
        return
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    faulthandler.enable()  # or a crash in native code would leave no word
