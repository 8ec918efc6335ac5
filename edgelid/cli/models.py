import json
import shutil
import textwrap
from typing import Any

import click

from edgelid.cli.options import json_option
from edgelid.model.shipped import DEFAULT_MODEL, shipped_models


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the models that come with edgelid, and their languages."""
    from edgelid.model.bundle import read_index
    from edgelid.text.language_names import LANGUAGE_NAMES

    for name, folder in shipped_models().items():
        index = read_index(folder)
        facts = {
            "name": name,
            "default": name == DEFAULT_MODEL,
            "rate_hz": index.rate_hz,
            "languages": {code: LANGUAGE_NAMES.get(code, code) for code in index.languages},
            "card": str(folder / "README.md"),
        }
        click.echo(json.dumps(facts) if as_json else _plain_lines(facts))


def _plain_lines(facts: dict[str, Any]) -> str:
    title = click.style(facts["name"], bold=True) + (" (the default)" if facts["default"] else "")
    cells = [f"{code:3} {name}" for code, name in facts["languages"].items()]
    width = max(map(len, cells)) + 2
    columns = max((shutil.get_terminal_size().columns - 4) // width, 1)
    rows = [
        "".join(cell.ljust(width) for cell in cells[start : start + columns]).rstrip()
        for start in range(0, len(cells), columns)
    ]
    heading = f"{title}: {len(cells)} languages, heard at {facts['rate_hz']} Hz"
    return f"{heading}\n" + textwrap.indent("\n".join(rows), "    ")
