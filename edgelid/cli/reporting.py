"""How commands tell the user of a fault."""

import click


def print_error(error: Exception | str) -> None:
    click.echo(f"edgelid: {' '.join(str(error).splitlines())}", err=True)
