import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgelid.cli.options import model_option
from edgelid.cli.reporting import print_error
from edgelid.errors import EdgelidError

if TYPE_CHECKING:
    from edgelid.adaptation.scored_clip import ScoredClip


@click.command()
@click.argument("path", metavar="DIR|MANIFEST", type=Path)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The new model's folder.")
@model_option
@click.option(
    "--words", type=Path, metavar="FILE", help="Local callsigns and waypoints, one a line."
)
@click.option(
    "--classifier", default="site", show_default=True, help="The plugin that learns the site."
)
def adapt(path: Path, out: Path, model: str, words: Path | None, classifier: str) -> None:
    """Fit a model to one site, from a folder of its clips for each language."""
    from edgelid.adaptation.destination import check_destination
    from edgelid.adaptation.driver import Adaptation
    from edgelid.adaptation.site_clips import check_enough, read_site_clips
    from edgelid.corpus.word_list import read_words
    from edgelid.model.bundle import open_bundle

    bundle = open_bundle(model)
    check_destination(out, bundle.path, classifier)
    clips = read_site_clips(path, bundle.spec.languages)
    with tempfile.TemporaryDirectory() as workspace:
        listed = read_words(words) if words else []
        adaptation = Adaptation(bundle, classifier, clips, listed, Path(workspace))
        heard, failed = _usable(adaptation.score_clips())
        check_enough([entry.clip for entry in heard], "usable clips")
        comparison = adaptation.compare(heard)
        click.echo(comparison.table())
        if comparison.has_swapped_labels():
            raise EdgelidError(
                "The model disagrees with nearly every label, so nothing was written. "
                "Check that two languages' folders or labels are not swapped."
            )
        if harm := comparison.harm():
            raise EdgelidError(
                f"Adapting {harm}, so nothing was written. Keep the model, or add clips."
            )
        adaptation.write(heard, out)
    click.echo(f"Wrote {click.format_filename(out)}")
    sys.exit(int(failed))


def _usable(
    outcomes: "Iterable[ScoredClip | Path | EdgelidError]",
) -> "tuple[list[ScoredClip], bool]":
    heard, failed = [], False
    for outcome in outcomes:
        if isinstance(outcome, EdgelidError):
            failed = True
            print_error(outcome)
        elif isinstance(outcome, Path):
            print_error(f"{outcome} holds no speech, and is left out.")
        else:
            heard.append(outcome)
    return heard, failed
