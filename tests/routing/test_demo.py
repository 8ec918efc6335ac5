"""From radio to transcript, as a user runs it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile

from tests import needs
from tests.routing.mosquitto import needs_mosquitto
from tools.whisper_baseline import WHISPER_RATE_HZ, load_whisper

ROOT = Path(__file__).parents[2]
LANGUAGES = ["es", "es", "en", "en", "en", "es"]
WORDS = ["buenos días", "izquierda", "final", "clear", "thank you", "vuelo"]


def whisper(request):
    samples = request.audio.resampled(WHISPER_RATE_HZ).samples
    options = {"beam_size": 1, "temperature": 0, "without_timestamps": True, "max_new_tokens": 40}
    segments, _ = load_whisper("tiny").transcribe(samples, request.language, **options)
    return "".join(segment.text for segment in segments)


def transcripts(result):
    assert result.returncode == 0, result.stderr
    return sorted(
        map(json.loads, result.stdout.splitlines()), key=lambda line: line["transmission"]
    )


@needs_mosquitto
@needs.module("faster_whisper", "faster-whisper")
def test_the_manuals_site_gives_the_demos_six_calls(broker, speech_server, run_edgelid, tmp_path):
    load_whisper("tiny")
    watcher, server = broker.start().subscribe(), speech_server(whisper)
    [site] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/transcripts.md").read_text(), re.S)
    site = site.replace("tcp://127.0.0.1:10300", server.address).replace("18830", str(broker.port))
    (tmp_path / "site.toml").write_text(site.replace("{ to =", "{ timeout_s = 250, to ="))

    lines = transcripts(run_edgelid("listen", "--config", tmp_path / "site.toml", cwd=ROOT))
    assert [line["language"] for line in lines] == LANGUAGES
    texts = [line["text"].lower() for line in lines]
    assert sum(word in text for word, text in zip(WORDS, texts, strict=True)) >= 5, texts
    [topic] = {each.topic for each in watcher.messages if each.topic.endswith("/tower/final")}
    assert [final["language"] for final in watcher.records(topic, 6)] == LANGUAGES


def test_each_speaker_of_an_unbroken_exchange_gets_only_their_own_audio(
    speech, speech_server, run_edgelid, tmp_path
):
    turns = [np.tile(speech[language].samples, 2) for language in ("es", "en", "es")]
    samples = np.concatenate(turns)
    samples += np.random.default_rng(0).normal(0, 0.003, len(samples))
    soundfile.write(tmp_path / "a.wav", samples, rate_hz := speech["es"].rate_hz, "PCM_16")
    pcm = soundfile.read(tmp_path / "a.wav", dtype="int16")[0].tobytes()
    server = speech_server(lambda request: f"{pcm.find(request.pcm) // 2} {len(request.pcm) // 2}")
    source, sink = f"file:{tmp_path}/a.wav", f"wyoming:{server.address}"

    lines = transcripts(run_edgelid("listen", "--source", source, "--sink", sink, "--max-pause", 5))
    assert [line["language"] for line in lines] == ["es", "en", "es"]
    starts, lengths = np.array([line["text"].split() for line in lines], int).T
    assert np.array_equal(starts[1:], (starts + lengths)[:-1])
    assert np.allclose(starts / rate_hz, [line["start_s"] for line in lines], atol=0.01)
    assert np.allclose((starts + lengths) / rate_hz, [line["end_s"] for line in lines], atol=0.01)


def test_doctor_names_an_absent_server(speech_server, run_edgelid, speech_files):
    (absent := speech_server()).kill()
    source, sink = f"file:{speech_files['es']}", f"wyoming:{absent.address}"
    result = run_edgelid("doctor", "--source", source, "--sink", sink)
    assert f"FAIL  sink wyoming {absent.address}: Cannot connect" in result.stdout


def test_a_default_run_opens_no_socket_and_loads_neither_client(speech_files):
    program = """
import atexit, sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
atexit.register(lambda: print(*{"paho", "wyoming", "asyncio"} & set(sys.modules), end=""))
import edgelid.__main__"""
    command = [sys.executable, "-c", program, "listen", "--source", f"file:{speech_files['es']}"]
    [line] = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert " es " in line
