import sys

import click

from edgelid.cli.site_options import SiteOptions, site_options

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


@click.command()
@site_options
def doctor(options: SiteOptions) -> None:
    """Check the config, model, CPU headroom, inputs and their levels, and ports.

    It takes the options of `listen`, and opens each device once. Stop the service first.
    """
    from edgelid.live.checkup import check_site

    failed = False
    for finding in check_site(options.read):
        failed |= finding.verdict == "FAIL"
        verdict = click.style(f"{finding.verdict:4}", fg=_COLOURS[finding.verdict])
        click.echo(f"{verdict}  {finding.part}: {finding.detail}")
    sys.exit(int(failed))
