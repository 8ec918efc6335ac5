"""Measures `edgelid listen` in real time where only the audio marks the transmissions.

The traffic goes through PortAudio, by way of a private PulseAudio server, and through RTP.
"""

import itertools
import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import soundfile

from edgelid.audio.samples import Samples
from tools.benchmarks.listening import WARM_UP_S, Run, delays_in_words, listening
from tools.benchmarks.process_usage import (
    family_of,
    memory_mb,
    named_threads_cpu_s,
    resident_together_mb,
)
from tools.simulation.rtp_radio import Radio, alaw_payloads, free_ports
from tools.simulation.sound_card import SoundCard
from tools.simulation.traffic import RATE_HZ, Traffic, Transmission, load_speech

# While PortAudio lists the devices it loads every ALSA plugin, and one of Debian's holds FFmpeg.
_ONLY_PULSE = "pcm.default { type pulse }"
_PULSE_THREAD = "threaded-ml"


def report_delays(run: Run, channel: str, sent: Sequence[Transmission], began_s: float) -> None:
    finals_at_s, provisionals_at_s = run.finals_at_s[channel], run.provisionals_at_s[channel]
    ends_at_s = [began_s + each.carrier_end_s for each in sent]
    starts_at_s = [
        began_s + each.speech_start_s
        for each in sent
        if each.first_pause_s - each.speech_start_s > 1
    ]
    print(f"    {len(finals_at_s)} finals for {len(sent)} transmissions, {run.faults} faults")
    print(f"    squelch to final: {delays_in_words([ends_at_s], [finals_at_s])}")
    print(f"    speech to provisional: {delays_in_words([starts_at_s], [provisionals_at_s])}")


def measure_rtp(sent: Sequence[Transmission], samples: Samples) -> None:
    [port] = free_ports(1)
    with (
        socket.socket(type=socket.SOCK_DGRAM) as sender,
        listening([f"rtp:{port},follow=audio"]) as run,
    ):
        schedule = Radio(sender, port, alaw_payloads(samples)).schedule(0.02)
        began_s = time.monotonic()
        run.play(schedule, len(samples) / RATE_HZ)
    print("RTP:")
    report_delays(run, "rtp", sent, began_s)


def play_timed(card: SoundCard, path: Path) -> float:
    """Return when its first sample came out of the card, as a second recorder heard it."""
    command = ["parec", "--raw", "--format=float32le", "--channels=1", f"--rate={RATE_HZ}"]
    player = threading.Thread(target=card.play, args=[path])
    with subprocess.Popen([*command, "--latency-msec=10"], stdout=subprocess.PIPE) as witness:
        assert witness.stdout
        player.start()
        heard, began_s = 0, np.inf
        while player.is_alive():
            block = np.frombuffer(witness.stdout.read(320), np.float32)
            if heard or block.any():
                heard += len(block if heard else np.trim_zeros(block, "f"))
                began_s = min(began_s, time.monotonic() - heard / RATE_HZ)
        witness.kill()
    return began_s


def measure_card(card: SoundCard, sent: Sequence[Transmission], path: Path) -> None:
    with listening(["mic"]) as run:
        began_s = play_timed(card, path)
        print("A sound card:")
        report_delays(run, "mic", sent, began_s)
        engine, recorder = family_of(run.process.pid)
        engine_mb, recorder_mb = memory_mb(engine, peak=True), memory_mb(recorder, peak=True)
        print(f"    peak memory: {engine_mb:.1f} MB, and {recorder_mb:.1f} MB in the recorder")
        both_mb = resident_together_mb([engine, recorder])
        print(f"    both at the end, with shared libraries counted once: {both_mb:.1f} MB")


def measure_idle_card(card: SoundCard, path: Path, for_s: float) -> None:
    with listening(["mic"]) as run:
        player = threading.Thread(target=card.play, args=[path])
        player.start()
        time.sleep(WARM_UP_S)
        _, recorder = family_of(run.process.pid)
        warm_s, pulse_warm_s = run.cpu_s(), named_threads_cpu_s(recorder, _PULSE_THREAD)
        time.sleep(for_s)
        load = (run.cpu_s() - warm_s) / for_s
        pulse_load = (named_threads_cpu_s(recorder, _PULSE_THREAD) - pulse_warm_s) / for_s
        player.join()
    print(f"Hiss on a sound card: {load:.2%} of a core, with the recorder")
    print(f"    of which PulseAudio's client thread: {pulse_load:.2%}")


@click.command(help=__doc__)
@click.option("--transmissions", default=20, show_default=True)
@click.option("--idle-s", default=20.0, show_default=True)
@click.option("--all-alsa-plugins", is_flag=True, help="Use this machine's own ALSA settings.")
def benchmark(transmissions: int, idle_s: float, all_alsa_plugins: bool) -> None:
    traffic = Traffic(load_speech(), "squelch-and-line-noise")
    sent = list(itertools.islice(traffic, transmissions))
    samples = np.concatenate([*(each.samples for each in sent), traffic.idle(2)])
    measure_rtp(sent, samples)
    with tempfile.TemporaryDirectory() as folder:
        busy, idle, alsa = (Path(folder, name) for name in ("busy.wav", "idle.wav", "alsa.conf"))
        soundfile.write(busy, samples, RATE_HZ)
        soundfile.write(idle, traffic.idle(WARM_UP_S + idle_s + 1), RATE_HZ)
        card = SoundCard(folder)
        os.environ.update(card.environment)
        if not all_alsa_plugins:
            alsa.write_text(_ONLY_PULSE)
            os.environ["ALSA_CONFIG_PATH"] = str(alsa)
        card.plug_in()
        try:
            measure_card(card, sent, busy)
            measure_idle_card(card, idle, idle_s)
        finally:
            card.unplug()


if __name__ == "__main__":
    benchmark()
