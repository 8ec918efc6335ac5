import sys

import click

from edgelid.cli.reporting import print_error


@click.command()
def devices() -> None:
    """List the audio inputs and serial ports, as `listen` takes them."""
    import shlex
    from subprocess import list2cmdline

    from edgelid.host import PluginHost
    from edgelid.live.faults import describe
    from edgelid.plugin.endpoints import Endpoint

    rows, errors = [], []
    for plugin in PluginHost().registrations:
        try:
            if issubclass(plugin.factory, Endpoint):
                for argument, about in plugin.factory.devices().items():
                    spec = f"{plugin.name}:{argument}"
                    spec = list2cmdline([spec]) if sys.platform == "win32" else shlex.quote(spec)
                    rows.append((f"--{plugin.kind} {spec}", about))
        except Exception as error:  # the other plugins' devices are still worth listing
            errors.append(describe(error))
    width = max((len(option) for option, _ in rows), default=0)
    for option, about in rows:
        click.echo(f"{option:{width}}  {about}")
    if not rows and not errors:
        click.echo("No audio input or serial port was found.")
    for message in errors:
        print_error(message)
    sys.exit(bool(errors))
