"""How commands tell the user of a fault."""

import os
import sys

import click


def print_error(error: Exception | str) -> None:
    click.echo(f"edgelid: {' '.join(str(error).splitlines())}", err=True)


def hide_decoder_chatter() -> None:
    """The MP3 decoder writes its doubts straight to descriptor 2. Keep that for Python alone."""
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
