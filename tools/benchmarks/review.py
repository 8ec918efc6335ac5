"""Time `edgelid review` on a long recording, its page in Chromium, and `evaluate` on its export."""

import itertools
import statistics
import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile

from edgelid.audio.files import read_audio
from edgelid.corpus.manifest import read_clips
from tools.benchmarks.commands import report
from tools.chromium import chromium

RATE_HZ = 8000
GAP_S = 2
REPEATS = 40
# The work and the layout that follows it, without the wait for the screen's next frame.
TIMED = "() => { const t = performance.now(); %s; document.body.offsetHeight; return performance.now() - t }"  # noqa: E501
ACTIONS = {
    "A key press": "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '1', bubbles: true}))",  # noqa: E501
    "A jump of the scroll bar": "$('#list').scrollTop += 5000; list.draw()",
    "A new order": "arrange()",
    "Exporting all": "manifest(labels.toExport(true))",
}


def write_recording(path: Path, corpus: Path, calls: int) -> None:
    clips = [
        clip for name in ("dev-talk", "dev-air") for clip in read_clips(corpus / f"{name}.tsv")
    ]
    speech = [read_audio(clip.path).resampled(RATE_HZ).samples for clip in clips]
    with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
        for samples in itertools.islice(itertools.cycle(speech), calls):
            file.write(np.pad(samples, (GAP_S * RATE_HZ, 0)))


def time_page(folder: Path, export: Path) -> None:
    with chromium() as browser:
        page = browser.new_page()
        page.goto((folder / "index.html").as_uri())
        opened_ms = page.evaluate("performance.getEntriesByType('navigation')[0].duration")
        print(
            f"\n{page.inner_text('#subject')}\n\n| In the page | Median | Slowest |\n|---|---|---|"
        )
        print(f"| Opening | {opened_ms:.0f} ms | |")
        for name, action in ACTIONS.items():
            times_ms = [page.evaluate(TIMED % action) for _ in range(REPEATS)]
            print(f"| {name} | {statistics.median(times_ms):.0f} ms | {max(times_ms):.0f} ms |")
        page.check("#with-model")
        with page.expect_download() as download:
            page.click("#export")
        download.value.save_as(export)


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--calls", default=5000, show_default=True)
def main(corpus: Path, calls: int) -> None:
    heading = "| Command | Wall time | CPU time | Peak memory |\n|---|---|---|---|"
    with tempfile.TemporaryDirectory() as temporary:
        day, folder, export = (Path(temporary, name) for name in ("day.wav", "page", "labels.csv"))
        write_recording(day, corpus, calls)
        print(heading)
        report(f"`review`, {calls} calls", "review", day, "--out", folder)
        time_page(folder, export)
        print(f"\n{heading}")
        report(f"`evaluate`, the {len(read_clips(export))} exported", "evaluate", export)


if __name__ == "__main__":
    main()
