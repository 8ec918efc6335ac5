import sys

import click

from edgelid.cli.listen_options import ListenOptions, listen_options

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


@click.command()
@listen_options
def doctor(options: ListenOptions) -> None:
    """Check the config, model, CPU headroom, inputs and their levels, and ports.

    It takes the options of `listen`, and opens each device once. Stop the service first.
    """
    from edgelid.live.checkup import check_setup

    failed = False
    for finding in check_setup(options.read):
        failed |= finding.verdict == "FAIL"
        verdict = click.style(f"{finding.verdict:4}", fg=_COLOURS[finding.verdict])
        click.echo(f"{verdict}  {finding.part}: {finding.detail}")
    sys.exit(int(failed))
