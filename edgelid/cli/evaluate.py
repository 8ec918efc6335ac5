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
def evaluate(
    paths: tuple[Path, ...],
    as_json: bool,
    model: str,
    languages: list[str] | None,
    max_seconds: float | None,
) -> None:
    """Measure a model on labelled clips: manifests, or folders with a folder per language."""
    from edgelid.engine import Engine
    from edgelid.evaluation.runner import read_sets, run_trials
    from edgelid.evaluation.summary import summarise, tables
    from edgelid.languages import language_code

    if max_seconds is not None and not 0 < max_seconds < math.inf:
        raise EdgelidError(f"--max-seconds cannot be {max_seconds:g}. Give a number above zero.")
    sets = read_sets(paths)
    engine = Engine.load(model, languages=languages)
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
    sys.exit(int(failed_clips > 0))
