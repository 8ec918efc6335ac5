import sys
from pathlib import Path

import click

from edgelid.cli.file_options import channel_option, raw_option
from edgelid.cli.options import (
    languages_option,
    max_pause_option,
    min_confidence_option,
    model_option,
)
from edgelid.cli.reporting import print_error
from edgelid.errors import EdgelidError


@click.command()
@click.argument("paths", metavar="FILE|DIR...", nargs=-1, required=True, type=Path)
@click.option(
    "--out",
    required=True,
    type=Path,
    metavar="DIR",
    help="The page's folder, which will hold each transmission's audio.",
)
@model_option
@languages_option
@min_confidence_option
@max_pause_option
@channel_option
@raw_option
def review(
    paths: tuple[Path, ...],
    out: Path,
    model: str,
    languages: list[str] | None,
    min_confidence: float | None,
    max_pause_s: float | None,
    channel: int | None,
    raw: str | None,
) -> None:
    """Write a page for hearing the transmissions in recordings, and labelling them."""
    from edgelid.audio.raw_format import RawFormat
    from edgelid.engine.engine import Engine
    from edgelid.engine.file_job import FileJob
    from edgelid.review.folder import ReviewFolder
    from edgelid.review.page_data import page_data
    from edgelid.review.recording import cut_recordings

    folder = ReviewFolder(out)
    engine = Engine.load(
        model, languages=languages, min_confidence=min_confidence, max_pause_s=max_pause_s
    )
    job = FileJob(engine, True, channel, RawFormat.parse(raw) if raw else None)
    recordings, failed = [], False
    for recording in cut_recordings(job, paths, folder):
        if recording.error:
            failed = True
            print_error(recording.error)
        if recording.duration_s:
            recordings.append(recording)
    if not (count := sum(len(recording.cuts) for recording in recordings)):
        raise EdgelidError("No transmission was found, so there is no page. Name other recordings.")
    page = folder.write_page(page_data(recordings, job, Path(model).resolve().name, folder))
    found = f"{count} transmission{'s' * (count > 1)}"
    click.echo(f"Found {found}. Open {page.resolve().as_uri()}")
    sys.exit(int(failed))
