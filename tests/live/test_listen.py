"""The command, as users run it."""

import json
import os
import re
import select
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests import needs
from tests.live.rig import PATIENCE_S, free_port, rtp, send_udp, wait_until

LISTEN = [sys.executable, "-m", "edgelid", "listen"]


@pytest.fixture(scope="module")
def exchange(tmp_path_factory, speech):
    path = tmp_path_factory.mktemp("live") / "torre, año=1.wav"
    samples = np.concatenate([np.pad(audio.samples, (0, 32000)) for audio in speech.values()])
    soundfile.write(path, samples, speech["es"].rate_hz)
    return path


def test_a_file_reaches_every_sink_and_the_command_exits(run_edgelid, exchange, plug_in, tmp_path):
    console, log = plug_in(), tmp_path / "log.jsonl"
    sinks = ["terminal", f"jsonl:{log}", f"serial:{console.port},baud=9600", f"clips:{tmp_path}"]
    options = [word for sink in sinks for word in ("--sink", sink)]
    result = run_edgelid("listen", "--source", f"file:{exchange}", "--languages", "es,en", *options)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.findall(r"file  #(\d) .* (e[sn]) \d+%\n", result.stdout) == [("1", "es"), ("2", "en")]
    logged = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["transmission"], each["final"]) for each in logged if each["final"]] == [
        (1, True),
        (2, True),
    ]
    assert abs(logged[0]["unix_time_s"] - time.time()) < 300
    sent = console.wait_for("decision", len(logged))
    assert [each["final"] for each in sent] == [each["final"] for each in logged]
    assert sorted(clip.parent.name for clip in tmp_path.glob("*/*.wav")) == ["en", "es"]


def test_a_terminal_shows_a_meter_and_live_probabilities(speech_files, cleanup):
    screen, terminal = os.openpty()
    cleanup(os.close, screen)
    command = [*LISTEN, "--realtime", "--source", f"file:{speech_files['es']}"]
    process = subprocess.Popen(command, stdout=terminal, env=os.environ | {"TERM": "xterm"})
    cleanup(process.kill)
    os.close(terminal)  # so that reading fails, and does not wait, if the command dies
    shown = b""
    while not re.search(rb"en +\d+%", shown) and b"#1" not in shown:
        assert select.select([screen], [], [], PATIENCE_S)[0], shown
        shown += os.read(screen, 4096)
    assert "█".encode() in shown and re.search(rb"es +\d+%.*en +\d+%", shown)


def test_raw_channels_on_standard_input(listen, speech):
    frames = np.stack([audio.samples[:56000] for audio in speech.values()], axis=1)
    command = listen("--source", "stdin:s16le:16000:2", "--sink", "jsonl", stdin=subprocess.PIPE)
    data = (frames * 32767).astype("<i2").tobytes()
    for start in range(0, len(data), 4001):  # so that reads end in the middle of a sample
        os.write(command.process.stdin.fileno(), data[start : start + 4001])
    command.process.stdin.close()
    assert command.finish(terminate=False)[0] == 0
    finals = {line["channel"]: line["language"] for line in command.wait_for(2, final=True)}
    assert finals == {"stdin-1": "es", "stdin-2": "en"}


def test_a_pipe_whose_writer_pauses_gets_a_final_for_each_call(listen, speech):
    options = ["--source", "stdin:f32le", "--sink", "jsonl,heartbeats=true"]
    command = listen(*options, stdin=subprocess.PIPE)
    for count, audio in enumerate(speech.values(), 1):
        command.process.stdin.write(audio.resampled(8000).samples[:20_000].tobytes())
        command.process.stdin.flush()
        finals = command.wait_for(count, final=True)
    assert [final["language"] for final in finals] == ["es", "en"]
    assert command.wait_for(2, type="heartbeat")[1]["channels"] == {"stdin": "ok"}
    assert command.finish() == (0, "")


def test_a_fast_pipe_gives_the_answers_of_the_file(listen, exchange):
    data = soundfile.read(exchange, dtype="int16")[0].tobytes()
    piped = listen("--source", "stdin:s16le:16000", "--sink", "jsonl", stdin=subprocess.PIPE)
    with piped.process.stdin as pipe:
        pipe.write(data)
    answers = []
    for command in (piped, listen("--source", f"file:{exchange}", "--sink", "jsonl")):
        assert command.finish(terminate=False) == (0, "")
        finals = command.wait_for(2, final=True)
        answers.append([(e["start_s"], e["end_s"], e["language"]) for e in finals])
    assert answers[0] == answers[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--source file:absent.wav", "No such file"),
        ("--source stdin:alaw", "held no audio"),
        ("--source file:{file} --sink serial:/dev/absent", "does not exist"),
        ("--source file:{file} --sink jsonl:/absent/log", "Cannot write"),
        ("--source file:{file} --languages xh", "does not know 'xh'"),
    ],
)
def test_what_does_not_exist_gets_one_line(run_edgelid, speech_files, arguments, words):
    arguments = [each.format(file=speech_files["es"]) for each in arguments.split()]
    result = run_edgelid("listen", *arguments, input="")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and words in line


def test_a_missing_portaudio_is_named(run_edgelid, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes.util as u; find = u.find_library\n"
        "u.find_library = lambda name: None if 'portaudio' in name else find(name)"
    )
    result = run_edgelid("listen", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "apt install libportaudio2" in line


def test_a_reader_that_leaves_ends_it_quietly(exchange):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*LISTEN, "--source", f"file:{exchange}"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert result.stderr == b""


def test_the_service_feeds_the_watchdog_and_sigterm_finishes_the_transmission(
    listen, tmp_path, cleanup
):
    port, config = free_port(), tmp_path / "site.toml"
    config.write_text(
        f'[[sources]]\nplugin = "rtp:{port}"\nchannels = [{{ name = "tower" }}]\n'
        '[[sinks]]\nplugin = "jsonl"\n'
    )
    systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    cleanup(systemd.close)
    systemd.settimeout(60)
    systemd.bind(f"\0edgelid-test-{os.getpid()}")
    environment = os.environ | {"NOTIFY_SOCKET": f"@edgelid-test-{os.getpid()}"}
    command = listen("--config", config, env=environment)
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
    packets = (rtp(number, bytes(range(160)), squelch=1) for number in range(10_000))
    wait_until(
        lambda: send_udp(port, next(packets)) or any("final" in each for each in command.lines)
    )
    assert command.finish()[0] == 0
    [final] = command.wait_for(final=True)
    assert (final["channel"], final["transmission"]) == ("tower", 1)


def test_a_hang_is_reported_and_ends_the_process(listen, tmp_path, speech_files):
    os.mkfifo(tmp_path / "nobody-reads")
    sinks = f'[{{ plugin = "jsonl" }}, {{ plugin = "jsonl:{tmp_path}/nobody-reads" }}]'
    (tmp_path / "site.toml").write_text(f"hang_s = 2\nsinks = {sinks}")
    command = listen("--config", tmp_path / "site.toml", "--source", f"rtp:{free_port()}")
    status, errors = command.finish(terminate=False)
    assert status == 1 and "sink jsonl2 hung" in errors
    assert "Hung" in command.wait_for(component="sink jsonl2")[0]["message"]


@needs.program("strace")
@needs.program("pulseaudio")
@needs.portaudio
def test_a_default_run_opens_no_network_connection(sound_card, speech_files, tmp_path, cleanup):
    sound_card.plug_in()
    trace = tmp_path / "trace"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-s500",
        "-e",
        "trace=socket,connect,bind,execve",
        "-o",
        trace,
    ]
    process = subprocess.Popen([*strace, *LISTEN], stdout=subprocess.PIPE)
    cleanup(process.kill)
    sound_card.play(speech_files["en"])
    assert select.select([process.stdout], [], [], PATIENCE_S)[0]
    assert b"#1" in process.stdout.readline()
    os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), 15)
    assert process.wait(60) == 0
    calls = trace.read_text()
    assert "capture.py" in calls and "AF_UNIX" in calls  # the trace does see what there is
    assert "AF_INET" not in calls
