import dataclasses
import json
import math
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import click

from edgelid.cli.options import (
    json_option,
    languages_option,
    max_pause_option,
    min_confidence_option,
    model_option,
)
from edgelid.cli.reporting import print_error
from edgelid.errors import EdgelidError

_NOTE_COLUMNS = 80
_MAX_LANGUAGES_NAMED = 8


@click.command()
@click.argument("paths", metavar="MANIFEST|DIR...", nargs=-1, required=True, type=Path)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a row per clip, not the figures.")
@model_option
@languages_option
@min_confidence_option
@max_pause_option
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
    as_csv: bool,
    model: str,
    languages: list[str] | None,
    min_confidence: float | None,
    max_pause_s: float | None,
    max_seconds: float | None,
    report: Path | None,
) -> None:
    """Measure a model on labelled clips: manifests, or folders with a folder per language."""
    from edgelid.engine.engine import Engine
    from edgelid.evaluation.clip_rows import clip_rows
    from edgelid.evaluation.runner import read_sets, run_trials
    from edgelid.evaluation.summary import summarise
    from edgelid.evaluation.summary_text import notes, tables

    if as_json and as_csv:
        raise click.UsageError("Give only one of --json and --csv.")
    if max_seconds is not None and not 0 < max_seconds < math.inf:
        raise EdgelidError(f"--max-seconds cannot be {max_seconds:g}. Give a number above zero.")
    if report:
        # Before the run, which a missing package or folder would waste.
        from edgelid.evaluation.report import report_html

        _check_report_path(report)
    engine = Engine.load(
        model,
        languages=languages,
        min_confidence=min_confidence,
        max_pause_s=max_pause_s,
        explain=bool(report),
    )
    sets = read_sets(paths, engine.languages)
    on_offer = [name for name in engine.languages if name in engine.policy.answers]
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
    elif as_csv:
        click.echo(b"".join(clip_rows(trials)), nl=False)
    else:
        click.echo("\n\n".join(map(str, tables(summary))))
    for note in notes(summary):
        click.echo("\n" + textwrap.fill(note, _NOTE_COLUMNS), err=as_json or as_csv)
    if report:
        subject = _subject(model, on_offer, max_seconds, min_confidence, max_pause_s)
        page = report_html(trials, summary, engine.model.spec, subject)
        report.write_text(page, "utf-8", errors="replace")
        click.echo(f"Wrote {click.format_filename(report)}", err=True)
    sys.exit(int(failed_clips > 0))


def _subject(
    model: str,
    languages: Sequence[str],
    max_seconds: float | None,
    min_confidence: float | None,
    max_pause_s: float | None,
) -> str:
    is_long = len(languages) > _MAX_LANGUAGES_NAMED
    choices = f"{len(languages)} languages" if is_long else ", ".join(languages)
    limits = {
        "first {:g} s": max_seconds,
        "answering from a confidence of {:g}": min_confidence,
        "pauses up to {:g} s": max_pause_s,
    }
    given = [words.format(limit) for words, limit in limits.items() if limit is not None]
    return ", ".join([f"Model {Path(model).resolve().name}", f"choosing among {choices}", *given])


def _check_report_path(path: Path) -> None:
    # `--report a.tsv b.tsv` is an easy slip, and would overwrite a manifest.
    if path.suffix.lower() not in (".html", ".htm"):
        raise EdgelidError(f"The report cannot be called {path}. Give a name that ends in .html.")
    if not path.parent.is_dir():
        raise EdgelidError(f"There is no folder {path.parent} for the report. Create it first.")
