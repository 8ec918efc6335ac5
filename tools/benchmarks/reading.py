"""What it costs to read a long recording in each format: whole, and as spans in any order."""

import os
import tempfile
import time
from pathlib import Path

import av
import click
import numpy as np

from edgelid.audio.files import read_audio, read_blocks
from tools.benchmarks.process_usage import memory_mb

EXCHANGE = Path(__file__).parents[1] / "demo.flac"
CODECS = {
    "wav": "pcm_s16le",
    "mp3": "libmp3lame",
    "m4a": "aac",
    "opus": "libopus",
    "webm": "libopus",
}
RATE_HZ = 8000
SPANS = 300
SPAN_S = 4.5


def write_recording(path: Path, duration_s: float) -> None:
    """The same packets over and over, since encoding hours would take minutes."""
    samples = read_audio(EXCHANGE).resampled(RATE_HZ).samples
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate, frame.pts = RATE_HZ, 0
    with av.open(path, "w") as file:
        stream = file.add_stream(CODECS[path.suffix[1:]], RATE_HZ, layout="mono", bit_rate=16_000)
        assert isinstance(stream, av.AudioStream)
        encoded, position = stream.encode(frame), 0
        while position < duration_s * RATE_HZ:
            for original in encoded:
                packet = av.Packet(bytes(original))
                packet.stream, packet.time_base = stream, original.time_base
                packet.pts = packet.dts = position
                packet.duration, packet.is_keyframe = original.duration, True
                position += original.duration or 0
                file.mux(packet)


def report(path: Path) -> None:
    before_mb, started_s = memory_mb("self"), time.process_time()
    duration_s = sum(block.duration_s for block in read_blocks(path))
    whole_s, grown_mb = time.process_time() - started_s, memory_mb("self", peak=True) - before_mb
    read_audio(path, duration_s - SPAN_S)
    started_s = time.process_time()
    for start_s in np.random.default_rng(0).uniform(0, duration_s - SPAN_S, SPANS):
        read_audio(path, start_s, start_s + SPAN_S)
    span_ms = 1000 * (time.process_time() - started_s) / SPANS
    print(f"| {path.suffix} | {whole_s:.2f} s | {grown_mb:.0f} MB | {span_ms:.1f} ms |", flush=True)


@click.command(help=__doc__)
@click.option("--hours", default=1.0, show_default=True)
def main(hours: float) -> None:
    print("| Format | CPU, whole | Memory, whole | CPU, each further span |", flush=True)
    print("|---|---|---|---|", flush=True)
    for suffix in CODECS:
        with tempfile.TemporaryDirectory() as folder:
            write_recording(path := Path(folder, f"recording.{suffix}"), hours * 3600)
            if not os.fork():  # a new process has a new peak
                report(path)
                os._exit(0)
            os.wait()


if __name__ == "__main__":
    main()
