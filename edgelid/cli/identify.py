import sys
from pathlib import Path

import click

from edgelid.cli import identify_formats as formats
from edgelid.cli.file_options import channel_option, raw_option
from edgelid.cli.options import (
    json_option,
    languages_option,
    max_pause_option,
    min_confidence_option,
    model_option,
)
from edgelid.cli.reporting import print_error
from edgelid.errors import EdgelidError


@click.command()
@click.argument("paths", metavar="FILE|DIR...", nargs=-1, required=True, type=Path)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a manifest of the model's labels.")
@click.option("--audacity", is_flag=True, help="Print one file's transmissions as Audacity labels.")
@click.option("--segments", is_flag=True, help="Give a line per transmission, not per file.")
@click.option(
    "--explain", is_flag=True, help="Add the scores, phones and words behind each answer."
)
@model_option
@languages_option
@min_confidence_option
@max_pause_option
@channel_option
@raw_option
def identify(
    paths: tuple[Path, ...],
    as_json: bool,
    as_csv: bool,
    audacity: bool,
    segments: bool,
    explain: bool,
    model: str,
    languages: list[str] | None,
    min_confidence: float | None,
    max_pause_s: float | None,
    channel: int | None,
    raw: str | None,
) -> None:
    """Identify the language of audio files. `-` reads standard input."""
    from edgelid.audio.raw_format import RawFormat
    from edgelid.engine.engine import Engine
    from edgelid.engine.file_job import FileJob, identify_files

    if as_csv + audacity + (as_json or explain) > 1:
        raise click.UsageError("Give only one of --csv, --audacity, and --json or --explain.")
    if audacity and (paths[1:] or paths[0].is_dir()):
        raise click.UsageError("Audacity labels belong to one recording. Name one file.")
    if as_csv and (channel or raw):
        raise click.UsageError(
            "A manifest cannot hold --channel or --raw. Use --json, or `edgelid review`."
        )
    engine = Engine.load(
        model,
        languages=languages,
        min_confidence=min_confidence,
        max_pause_s=max_pause_s,
        explain=explain,
    )
    job = FileJob(engine, segments or audacity, channel, RawFormat.parse(raw) if raw else None)
    lines_of: formats.Format = formats.as_json_line if as_json else formats.as_text
    if audacity:
        lines_of = formats.as_audacity_label
    elif as_csv:
        lines_of = formats.as_manifest_row
        click.echo(formats.CSV_HEADER, nl=False)
    last_error = ""
    for path, outcome in identify_files(job, paths):
        try:
            if isinstance(outcome, EdgelidError):
                raise outcome
            click.echo(lines_of(path, outcome, segments), nl=False)
        except EdgelidError as error:
            if str(error) != last_error:  # not again for each of a file's transmissions
                print_error(last_error := str(error))
    sys.exit(int(bool(last_error)))
