"""Options that several commands share."""

import click

from edgelid.model.shipped import DEFAULT_MODEL

model_option = click.option(
    "--model",
    default=DEFAULT_MODEL,
    show_default=True,
    metavar="NAME|DIR",
    help="The model to use.",
)
languages_option = click.option(
    "--languages",
    metavar="es,en",
    multiple=True,
    callback=lambda _context, _option, lists: ",".join(lists).split(",") if lists else None,
    help="Force a choice among these. Add `other`, or any other language passes for one of them.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")
