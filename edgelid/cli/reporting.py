"""What commands write to standard error."""

import click

from edgelid.text.printable import printable


def print_error(error: Exception | str) -> None:
    click.echo(f"edgelid: {printable(' '.join(str(error).splitlines()))}", err=True)
