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
min_confidence_option = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Below this, from 0 to 1, the answer is `uncertain`.  [default: the model's]",
)
max_pause_option = click.option(
    "--max-pause",
    "max_pause_s",
    type=click.FloatRange(0, min_open=True),
    metavar="S",
    help="A pause of more than S seconds ends a transmission.  [default: the model's]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")
