from pathlib import Path

import click


@click.command()
@click.argument("recipe", type=click.Path(path_type=Path))
@click.option(
    "--corpus",
    type=click.Path(path_type=Path),
    help="The folder that {corpus} stands for in the recipe's paths.",
)
@click.option("--out", type=click.Path(path_type=Path), help="Write the bundle here instead.")
@click.option(
    "--cache",
    type=click.Path(path_type=Path),
    default=".cache/training",
    show_default=True,
    help="Finished stages and checkpoints, from which a stopped run resumes.",
)
def train(recipe: Path, corpus: Path | None, out: Path | None, cache: Path) -> None:
    """Train a model from a recipe file."""
    from edgelid.host import PluginHost
    from edgelid.training import driver

    click.echo(f"Wrote {driver.train(recipe, cache, PluginHost(), out, corpus)}")
