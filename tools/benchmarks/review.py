"""Time `edgelid review` on a long recording, its page in Chromium, and `evaluate` on its export."""

import itertools
import multiprocessing
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import soundfile

from edgelid.audio.files import read_audio
from edgelid.corpus.manifest import read_clips
from tools.benchmarks.commands import report

RATE_HZ = 8000
GAP_S = 2
REPEATS = 40
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def write_recording(path: Path, corpus: Path, calls: int) -> None:
    clips = [*read_clips(corpus / "dev-talk.tsv"), *read_clips(corpus / "dev-air.tsv")]
    speech = [read_audio(clip.path).resampled(RATE_HZ).samples for clip in clips]
    with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
        for samples in itertools.islice(itertools.cycle(speech), calls):
            file.write(np.pad(samples, (GAP_S * RATE_HZ, 0)))


def time_page(folder: Path, export: Path) -> None:
    from tools.chromium import chromium

    with chromium() as browser:
        page = browser.new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_ms() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

        def measure(label: str, action: Callable[[], object], repeats: int = REPEATS) -> None:
            before_ms = busy_ms()
            for _ in range(repeats):
                action()
                page.evaluate(TWO_FRAMES)
            print(f"| {label} | {(busy_ms() - before_ms) / repeats:.0f} ms |", flush=True)

        print("\n| In the page | CPU time of its main thread |\n|---|---|")
        measure("Opening", lambda: page.goto((folder / "index.html").as_uri()), 1)
        measure("A label", lambda: page.keyboard.press("Enter"))
        measure("A jump of the scroll bar", lambda: page.evaluate("$('#list').scrollTop += 5000"))
        orders = itertools.cycle(["random", "time", "doubt"])
        measure("A new order", lambda: page.select_option("#order", next(orders)))
        page.check("#with-model")
        with page.expect_download() as download:
            measure("Exporting all", lambda: page.click("#export"), 1)
        download.value.save_as(export)
        print(f"\n{page.inner_text('#subject')}\n")


def run_apart(function: Callable[..., None], *arguments: object) -> None:
    """This process must stay small, since a child's peak memory starts at its parent's."""
    process = multiprocessing.Process(target=function, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        raise click.ClickException(f"{function.__name__} failed")


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--calls", default=5000, show_default=True)
def main(corpus: Path, calls: int) -> None:
    heading = "| Command | Wall time | CPU time | Peak memory |\n|---|---|---|---|"
    with tempfile.TemporaryDirectory() as temporary:
        day, folder, export = (Path(temporary, name) for name in ("day.wav", "page", "labels.csv"))
        run_apart(write_recording, day, corpus, calls)
        print(heading, flush=True)
        report(f"`review`, {calls} calls", "review", day, "--out", folder)
        run_apart(time_page, folder, export)
        print(heading, flush=True)
        report(f"`evaluate`, the {len(read_clips(export))} exported", "evaluate", export)


if __name__ == "__main__":
    main()
