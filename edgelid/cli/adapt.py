import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgelid.cli.reporting import print_error
from edgelid.decision import OTHER
from edgelid.errors import EdgelidError
from edgelid.languages import language_code

if TYPE_CHECKING:
    from edgelid.adaptation.comparison import Comparison
    from edgelid.adaptation.scored_clip import ScoredClip
    from edgelid.corpus.manifest import Clip


@click.command()
@click.argument("path", metavar="DIR|MANIFEST", type=Path)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The new model's folder.")
@click.option(
    "--model", metavar="NAME|DIR", help="The model to start from, if not the best shipped one."
)
@click.option(
    "--languages", metavar="es,en", help="The site's languages. Any other label counts as `other`."
)
@click.option(
    "--words", type=Path, metavar="FILE", help="Local callsigns and waypoints, one a line."
)
@click.option(
    "--classifier", default="site", show_default=True, help="The plugin that learns the site."
)
def adapt(
    path: Path,
    out: Path,
    model: str | None,
    languages: str | None,
    words: Path | None,
    classifier: str,
) -> None:
    """Fit a model to one site, from its labelled clips."""
    from edgelid.adaptation.destination import check_destination
    from edgelid.adaptation.driver import Adaptation
    from edgelid.adaptation.site_clips import SiteClips, check_enough
    from edgelid.adaptation.starting_model import shipped_model_for
    from edgelid.corpus.manifest import read_clips
    from edgelid.corpus.word_list import read_words
    from edgelid.model.bundle import open_bundle

    wanted = [language_code(name) for name in languages.split(",")] if languages else []
    clips = read_clips(path)
    model = model or shipped_model_for(SiteClips.of(clips, wanted).languages)
    bundle = open_bundle(model)
    site = SiteClips.of(clips, wanted, bundle.spec.languages)
    check_destination(out, bundle.path, classifier)
    name = click.format_filename(model)
    new = ", ".join(code for code in site.languages if code not in bundle.spec.languages)
    click.echo(f"Starting from the model {name}{f', which does not know {new}' if new else ''}.")
    click.echo("\n".join(site.remarks()))
    with tempfile.TemporaryDirectory() as workspace:
        listed = read_words(words) if words else []
        adaptation = Adaptation(bundle, classifier, site, listed, Path(workspace))
        heard, failed = _usable(adaptation.score_clips(site.clips))
        check_enough([entry.clip for entry in heard], site.languages, "usable clips")
        _report(adaptation.cross_validate(heard), name)
        adaptation.write(heard, out)
    named = ", ".join(adaptation.model.spec.languages)
    click.echo(f"Wrote {click.format_filename(out)}, which names {named}.")
    sys.exit(int(failed))


def _usable(
    outcomes: "Iterable[ScoredClip | Clip | EdgelidError]",
) -> "tuple[list[ScoredClip], bool]":
    from edgelid.corpus.manifest import Clip

    heard, failed = [], False
    for outcome in outcomes:
        if isinstance(outcome, EdgelidError):
            failed = True
            print_error(outcome)
        elif isinstance(outcome, Clip):
            where = f" from {outcome.start_s:g} s" if outcome.start_s or outcome.end_s else ""
            print_error(f"{outcome.path}{where} holds no speech, and is left out.")
        else:
            heard.append(outcome)
    return heard, failed


def _report(comparison: "Comparison", original: str) -> None:
    """Print the figures and what they mean. Raise if the adapted model should not be written."""
    from edgelid.adaptation.comparison import Verdict

    click.echo(f"\n{comparison.table()}\n")
    if comparison.has_swapped_labels():
        raise EdgelidError(
            "The model disagrees with nearly every label, so nothing was written. "
            "Check that two languages' folders or labels are not swapped."
        )
    if (verdict := comparison.verdict()) is Verdict.HARMS:
        raise EdgelidError(
            f"Adapting would do harm, so nothing was written. Keep {original}, or add clips."
        )
    if verdict is Verdict.HELPS:
        click.echo("Adapting helps.")
    else:
        click.echo(f"Adapting makes no clear difference: {original} does as well on these clips.")
    if not any(trial.truth == OTHER for trial in comparison.after):
        click.echo(
            "No clip is in a further language, and such calls may now be given a language more "
            "often. If the site hears any, add some as `other`."
        )
