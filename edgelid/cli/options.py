"""Options that several commands share."""

import click

model_option = click.option(
    "--model", default="es-en", show_default=True, metavar="NAME|DIR", help="The model to use."
)
languages_option = click.option(
    "--languages",
    metavar="es,en",
    callback=lambda _context, _option, text: text and text.split(","),
    help="Choose only among these. List `other` to keep that answer.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")
