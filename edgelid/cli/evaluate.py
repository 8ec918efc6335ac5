import dataclasses
import json
import math
import sys
from pathlib import Path

import click

from edgelid.cli.options import json_option, languages_option, model_option
from edgelid.cli.reporting import print_error
from edgelid.errors import EdgelidError


@click.command()
@click.argument("paths", metavar="MANIFEST|DIR...", nargs=-1, required=True, type=Path)
@json_option
@model_option
@languages_option
@click.option(
    "--max-seconds", type=float, metavar="S", help="Judge only the first S seconds of each clip."
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE.html",
    help="Also write a page of plots, which holds the audio of the worst clips.",
)
def evaluate(
    paths: tuple[Path, ...],
    as_json: bool,
    model: str,
    languages: list[str] | None,
    max_seconds: float | None,
    report: Path | None,
) -> None:
    """Measure a model on labelled clips: manifests, or folders with a folder per language."""
    from edgelid.engine.engine import Engine
    from edgelid.evaluation.runner import read_sets, run_trials
    from edgelid.evaluation.summary import summarise, tables
    from edgelid.languages import language_code

    if max_seconds is not None and not 0 < max_seconds < math.inf:
        raise EdgelidError(f"--max-seconds cannot be {max_seconds:g}. Give a number above zero.")
    if report:
        # Before the run, which a missing package or folder would waste.
        from edgelid.evaluation.report import report_html

        _check_report_path(report)
    sets = read_sets(paths)
    engine = Engine.load(model, languages=languages, explain=bool(report))
    on_offer = [language_code(name) for name in languages or ()]
    trials, failed_clips = [], 0
    for outcome in run_trials(engine, sets, on_offer, max_seconds):
        if isinstance(outcome, EdgelidError):
            failed_clips += 1
            print_error(outcome)
        else:
            trials.append(outcome)
    summary = summarise(trials, failed_clips)
    if as_json:
        click.echo(json.dumps(dataclasses.asdict(summary)))
    else:
        click.echo("\n\n".join(map(str, tables(summary))))
    if report:
        cut = f", first {max_seconds:g} s" if max_seconds else ""
        choices = ", ".join(on_offer or engine.languages)
        subject = f"Model {Path(model).resolve().name}, choosing among {choices}{cut}"
        page = report_html(trials, summary, engine.model.spec, subject)
        report.write_text(page, "utf-8", errors="replace")
        click.echo(f"Wrote {click.format_filename(report)}", err=True)
    sys.exit(int(failed_clips > 0))


def _check_report_path(path: Path) -> None:
    # `--report a.tsv b.tsv` is an easy slip, and would overwrite a manifest.
    if path.suffix.lower() not in (".html", ".htm"):
        raise EdgelidError(f"The report cannot be called {path}. Give a name that ends in .html.")
    if not path.parent.is_dir():
        raise EdgelidError(f"There is no folder {path.parent} for the report. Create it first.")
