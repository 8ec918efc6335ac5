import json
import sys
from pathlib import Path

import click

from edgelid.cli.options import json_option, languages_option, model_option
from edgelid.cli.reporting import print_error
from edgelid.decision import Decision
from edgelid.errors import EdgelidError
from edgelid.text.printable import printable


@click.command()
@click.argument("paths", metavar="FILE|DIR...", nargs=-1, required=True, type=Path)
@json_option
@click.option("--segments", is_flag=True, help="Give a line per transmission, not per file.")
@click.option(
    "--explain", is_flag=True, help="Add the scores, phones and words behind each answer."
)
@model_option
@languages_option
@click.option("--channel", type=int, help="Use this channel, counted from 1, not the mix of all.")
@click.option(
    "--raw", metavar="ENCODING[:RATE[:CHANNELS]]", help="Read headerless audio: alaw:8000."
)
def identify(
    paths: tuple[Path, ...],
    as_json: bool,
    segments: bool,
    explain: bool,
    model: str,
    languages: list[str] | None,
    channel: int | None,
    raw: str | None,
) -> None:
    """Identify the language of audio files. `-` reads standard input."""
    from edgelid.audio.raw_format import RawFormat
    from edgelid.engine.engine import Engine
    from edgelid.engine.file_job import FileJob, identify_files

    engine = Engine.load(model, languages=languages, explain=explain)
    job = FileJob(engine, segments, channel, RawFormat.parse(raw) if raw else None)
    failed = False
    for path, outcome in identify_files(job, paths):
        name = click.format_filename(path)
        if isinstance(outcome, EdgelidError):
            failed = True
            print_error(outcome)
        elif as_json:
            print(json.dumps({"source": name, **outcome.to_json()}), flush=True)
        else:
            print(_plain_lines(name, outcome, segments), flush=True)
    sys.exit(int(failed))


def _plain_lines(name: str, decision: Decision, with_times: bool) -> str:
    times = f"  {decision.start_s:.2f}-{decision.end_s:.2f} s" if with_times else ""
    lines = [f"{name}{times}  {decision.summary()}"]
    for section in (decision.explanation or {}).values():
        lines += [f"    {label}: {value}" for label, value in section.items()]
    return "\n".join(map(printable, lines))
