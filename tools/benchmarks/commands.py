"""Time the commands from a cold process, on small and large inputs: seconds and peak memory."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import soundfile

EDGELID = Path(sys.executable).with_name("edgelid")
EXCHANGE = Path(__file__).parents[1] / "demo.flac"
CLIPS = Path(__file__).parents[2] / "tests/data"
EXCHANGE_EVERY_S = 300
FOLDER_CLIPS = 2000


def report(label: str, *arguments: str | Path, runs: int = 1) -> None:
    """Print the fastest of `runs` runs."""
    measured = []
    for _ in range(runs):
        started_s = time.monotonic()
        process = subprocess.Popen([EDGELID, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{label} failed")
        measured.append(
            (time.monotonic() - started_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
        )
    wall_s, cpu_s, peak_kib = min(measured)
    print(
        f"| {label} | {wall_s:.2f} s | {cpu_s:.2f} s | {peak_kib * 1024 / 1e6:.0f} MB |", flush=True
    )


def write_recording(path: Path, hours: int) -> Path:
    exchange, rate_hz = soundfile.read(
        EXCHANGE, frames=EXCHANGE_EVERY_S * 8000, fill_value=0, dtype="int16"
    )
    with soundfile.SoundFile(path, "w", rate_hz, 1) as file:
        for _ in range(hours * 3600 // EXCHANGE_EVERY_S):
            file.write(exchange)
    return path


@click.command(help=__doc__)
def main() -> None:
    print("| Command | Wall time | CPU time | Peak memory |\n|---|---|---|---|")
    report("`identify`, one clip", "identify", CLIPS / "es.flac", runs=5)
    report(
        "The same, `es-en-classic`",
        "identify",
        "--model",
        "es-en-classic",
        CLIPS / "es.flac",
        runs=5,
    )
    with tempfile.TemporaryDirectory() as temporary:
        hour, ten_hours = (write_recording(Path(temporary, f"{n}.wav"), n) for n in (1, 10))
        report("`identify --segments`, 1 hour", "identify", "--segments", hour)
        report("`identify --segments`, 10 hours", "identify", "--segments", ten_hours)
        report(
            "`listen`, 1 hour from a file", "listen", "--source", f"file:{hour}", "--sink", "jsonl"
        )
        folder = Path(temporary, "clips")
        for language in ("es", "en"):
            (folder / language).mkdir(parents=True)
            for number in range(FOLDER_CLIPS // 2):
                shutil.copy(CLIPS / f"{language}.flac", folder / language / f"{number}.flac")
        report(f"`identify`, {FOLDER_CLIPS} clips", "identify", folder)
        report(f"`evaluate`, {FOLDER_CLIPS} clips", "evaluate", folder)


if __name__ == "__main__":
    main()
