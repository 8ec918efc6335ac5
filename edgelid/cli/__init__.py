"""The `edgelid` command. Subcommands import their machinery late, so that `--help` is instant."""

import io
import os
import sys

import click

from edgelid.cli.adapt import adapt
from edgelid.cli.devices import devices
from edgelid.cli.doctor import doctor
from edgelid.cli.evaluate import evaluate
from edgelid.cli.identify import identify
from edgelid.cli.listen import listen
from edgelid.cli.models import models
from edgelid.cli.monitor import monitor
from edgelid.cli.plugins import plugins
from edgelid.cli.reporting import print_error
from edgelid.cli.review import review
from edgelid.cli.train import train
from edgelid.errors import EdgelidError

_EXTRA_OF_PACKAGE = {
    "matplotlib": "report",
    "onnx": "fit",
    "phonemizer": "fit",
    "torch": "train",
    "transformers": "train",
}


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="edgelid")
def cli() -> None:
    """Identify the language of radio transmissions, from files or live."""


cli.add_command(adapt)
cli.add_command(devices)
cli.add_command(doctor)
cli.add_command(evaluate)
cli.add_command(identify)
cli.add_command(listen)
cli.add_command(models)
cli.add_command(monitor)
cli.add_command(plugins)
cli.add_command(review)
cli.add_command(train)


def main() -> None:
    # The matrices here are too small to share out, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name with an ñ must not stop an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="edgelid")
    except EdgelidError as error:
        print_error(error)
    except ModuleNotFoundError as error:
        if not (extra := _EXTRA_OF_PACKAGE.get(str(error.name).partition(".")[0])):
            raise
        print_error(f"This needs {error.name}. In the checkout, run: pip install '.[{extra}]'")
    except OSError as error:
        print_error(f"{error}. Check the path, its permissions and the free space.")
    sys.exit(1)
