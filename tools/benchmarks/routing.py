"""How early a speech recogniser hears calls of 4.5 s, played in real time on several channels.

Each call is the start of a clip of the corpus's dev sets. The server is on loopback.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click
import numpy as np
import soundfile
from numpy.typing import NDArray

from edgelid.audio.files import read_audio
from edgelid.corpus.manifest import read_clips
from tools.simulation.speech_server import Request, SpeechServer

RATE_HZ = 16_000
CALL_S, GAP_S, LEAD_S = 4.5, 1.5, 2.0
SETS = ("dev-talk", "dev-foreign", "dev-air")
_PROMPTEST_S = 0.05  # generous, so that no lead is overstated
Pcm = NDArray[np.int16]


def draw_calls(corpus: Path, count: int) -> list[Pcm]:
    """As many in Spanish as in English."""
    clips = [clip for name in SETS for clip in read_clips(corpus / f"{name}.tsv")]
    random.Random(0).shuffle(clips)
    calls: dict[str, list[Pcm]] = {"es": [], "en": []}
    length = round(CALL_S * RATE_HZ)
    for clip in clips:
        if clip.language in calls and len(calls[clip.language]) < count / 2:
            samples = read_audio(clip.path).resampled(RATE_HZ).samples[:length]
            if len(samples) == length:
                calls[clip.language].append((samples.clip(-1, 1) * 32767).astype(np.int16))
    return [call for pair in zip(*calls.values(), strict=False) for call in pair]


def lay_out(calls: list[Pcm], channels: int) -> tuple[Pcm, list[tuple[int, float]]]:
    """The recording, and each call's channel and start. The channels take turns to begin."""
    period_s = CALL_S + GAP_S
    places = [(n % channels, GAP_S + n * period_s / channels) for n in range(len(calls))]
    recording = np.zeros((round((places[-1][1] + period_s) * RATE_HZ), channels), np.int16)
    for call, (channel, start_s) in zip(calls, places, strict=True):
        recording[round(start_s * RATE_HZ) :][: len(call), channel] = call
    return recording, places


def listen(recording: Pcm, server: SpeechServer, model: list[str]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "calls.wav"
        soundfile.write(path, recording, RATE_HZ)
        command = [sys.executable, "-m", "edgelid", "listen", "--realtime", *model]
        command += ["--source", f"file:{path},channels={recording.shape[1]}"]
        command += ["--sink", "jsonl", "--sink", f"wyoming:{server.address}"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def is_exact(request: Request, final: dict[str, Any], channel: Pcm) -> bool:
    """Whether it is one unbroken stretch of the source, at the final's place and of its length."""
    start, end = (round(final[key] * RATE_HZ) for key in ("start_s", "end_s"))
    slack = RATE_HZ // 100  # the times are rounded
    around = channel[max(start - slack, 0) : end + slack].tobytes()
    return bytes(request.pcm) in around and abs(len(request.pcm) // 2 - (end - start)) <= slack


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--calls", "count", default=80)
@click.option("--channels", default=4, type=click.IntRange(2))
@click.option("--model")
def main(corpus: Path, count: int, channels: int, model: str | None) -> None:
    recording, places = lay_out(draw_calls(corpus, count), channels)
    server = SpeechServer(
        lambda request: str(next(n for n, r in enumerate(server.requests) if r is request))
    )
    lines = listen(recording, server, ["--model", model] if model else [])
    decisions = [line for line in lines if line["type"] == "decision"]
    finals = {line["transmission"]: line for line in decisions if line["final"]}
    heard = [
        (server.requests[int(line["text"])], finals[line["transmission"]])
        for line in lines
        if line["type"] == "transcript"
    ]

    # The promptest decision tells when the file began to play, but for the model's own time.
    began_s = min(line["unix_time_s"] - line["end_s"] for line in decisions) - _PROMPTEST_S
    leads_s = []
    for channel, start_s in places:
        first_s = [
            request.first_audio_unix_s or np.inf
            for request, final in heard
            if final["channel"] == f"file-{channel + 1}"
            and final["start_s"] < start_s + CALL_S
            and final["end_s"] > start_s
        ]
        leads_s.append(began_s + start_s + CALL_S - min(first_s, default=np.inf))
    lags_ms = [1000 * ((r.stop_unix_s or np.inf) - final["unix_time_s"]) for r, final in heard]
    exact = sum(is_exact(r, f, recording[:, int(f["channel"][5:]) - 1]) for r, f in heard)

    spoken = sum(final["status"] != "no_speech" for final in finals.values())
    print(f"calls: {len(places)}; finals with speech: {spoken}; transcripts: {len(heard)}")
    print(
        f"the final's server had audio {LEAD_S:g} s or more before the end: "
        f"{sum(lead_s >= LEAD_S for lead_s in leads_s)}, median {np.median(leads_s):.2f} s"
    )
    print(
        f"all audio after the final: median {np.median(lags_ms):.0f} ms, most {max(lags_ms):.0f} ms"
    )
    print(f"exactly the source's samples: {exact}")
    print(f"requests withdrawn: {len(server.requests) - len(server.finished)}")


if __name__ == "__main__":
    main()
