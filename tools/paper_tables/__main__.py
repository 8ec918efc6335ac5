"""Reruns both papers' tables, with the GMM-HMM and with the neural recognizer."""

from pathlib import Path

import click

from edgelid.errors import EdgelidError
from tools.paper_tables import markdown
from tools.paper_tables.cordoba import PhoneSystem
from tools.paper_tables.decoding import Decoders
from tools.paper_tables.fernandez import WordSystem
from tools.paper_tables.tables import CORDOBA, FERNANDEZ, Systems, Table

_ROOT = Path(__file__).parents[2]
_RECIPES = {
    "GMM": ("es-en-classic/recipe.toml", "recipes/full-recognition.toml"),
    "Neural": ("recipes/neural-papers.toml", "recipes/neural-papers.toml"),
}
_JUDGING_SETS = ("dev-talk", "dev-foreign", "dev-air")


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--page", type=Path, default=_ROOT / "docs/method.md", help="The page to rewrite.")
@click.option("--cache", type=Path, default=_ROOT / ".cache/training", help="The training cache.")
def main(corpus: Path, page: Path, cache: Path) -> None:
    """Rerun both papers' tables, and write them into the page. Only what changed is decoded."""
    sets = [corpus / f"{name}.tsv" for name in _JUDGING_SETS]
    try:
        systems = {
            name: Systems(
                PhoneSystem(Decoders(_ROOT / "models" / phones, "phones", cache, corpus), sets),
                WordSystem(Decoders(_ROOT / "models" / words, "words", cache, corpus), sets),
            )
            for name, (phones, words) in _RECIPES.items()
        }
        first, second = (
            [(table, _measured(table, systems)) for table in paper]
            for paper in (CORDOBA, FERNANDEZ)
        )
    except EdgelidError as error:
        raise click.ClickException(str(error)) from None
    sections = {
        "gains": markdown.gains(first + second),
        "cordoba": "\n\n".join(markdown.results(*each) for each in first),
        "fernandez": "\n\n".join(markdown.results(*each) for each in second),
    }
    page.write_text(markdown.rewritten(page.read_text("utf-8"), sections), "utf-8")
    click.echo(f"{sections['gains']}\n\nWrote {page}")


def _measured(table: Table, systems: dict[str, Systems]) -> markdown.Measured:
    return {name: [row.measure(own) for row in table.rows] for name, own in systems.items()}


if __name__ == "__main__":
    main()
