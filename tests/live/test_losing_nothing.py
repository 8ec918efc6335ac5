"""The log goes on whatever becomes of the terminal, and signals finish what is open."""

import itertools
import json
import os
import signal
import subprocess
import sys
import termios

import pytest

from tests.live.rig import PATIENCE_S, free_port, rtp, send_udp, wait_until


class Site:
    """`listen`, from an ED-137 radio to a log and the given sinks."""

    def __init__(self, folder, sinks=(), is_service=True, **streams):
        self._port, self._sequence, self._log = free_port(), itertools.count(), folder / "log"
        (folder / "site.toml").write_text("hang_s = 3")
        command = [sys.executable, "-m", "edgelid", "listen", f"--source=rtp:{self._port}"]
        command += [f"--sink={sink}" for sink in (f"jsonl:{self._log},heartbeats=true", *sinks)]
        command += ["--config", folder / "site.toml"] * is_service
        self.process = subprocess.Popen(
            command,
            env=os.environ | {"TERM": "xterm"},
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # despite any nohup
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams,
        )

    def logged(self, **fields):
        lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        return [line for line in map(json.loads, lines) if fields.items() <= line.items()]

    def wait_for(self, count=1, squelch=0, **fields):
        """The radio sends all the while."""

        def is_there():
            assert self.process.poll() is None
            send_udp(self._port, rtp(next(self._sequence), bytes(range(160)), squelch=squelch))
            return len(self.logged(**fields)) >= count

        wait_until(is_there, self.logged)

    def open_call(self, number):
        self.wait_for(squelch=1, transmission=number)

    def call(self, number):
        self.open_call(number)
        self.wait_for(transmission=number, final=True)


@pytest.fixture
def site(tmp_path, cleanup):
    def start(*arguments, **options):
        cleanup((made := Site(tmp_path, *arguments, **options)).process.kill)
        return made

    return start


@pytest.fixture
def terminal(cleanup):
    ends = os.openpty()
    for end in ends:
        cleanup(os.close, end)
    return ends[1]


@pytest.fixture
def full_pipe(cleanup):
    ends = os.pipe()
    for end in ends:
        cleanup(os.close, end)
    os.set_blocking(ends[1], False)
    os.write(ends[1], bytes(1 << 20))
    os.set_blocking(ends[1], True)
    return ends


def test_ctrl_s_outlasts_the_limit_on_hangs_and_sigterm_still_works(site, terminal):
    termios.tcflow(terminal, termios.TCOOFF)
    running = site(["terminal"], stdout=terminal, stderr=terminal)
    running.wait_for(component="sink terminal output")
    running.wait_for(len(running.logged(type="heartbeat")) + 1, type="heartbeat")
    running.call(1)
    running.open_call(2)
    running.process.terminate()
    assert running.process.wait(PATIENCE_S) == 1  # the terminal never got its finals
    assert len(running.logged(final=True)) == 2
    assert not any("Hung" in fault["message"] for fault in running.logged(type="fault"))


def test_an_unread_pipe_gets_its_finals_once_it_is_read(site, full_pipe):
    reader, writer = full_pipe
    running = site(["jsonl"], stdout=writer)
    running.call(1)
    running.wait_for(component="sink jsonl2 output", cleared=False)
    assert not any(os.read(reader, 1 << 20))
    running.wait_for(component="sink jsonl2 output", cleared=True)
    running.process.terminate()
    assert running.process.wait(PATIENCE_S) == 0
    assert os.read(reader, 1 << 20).count(b'"final": true') == 1


def test_an_unread_standard_error_holds_up_nothing(site, full_pipe):
    running = site(["serial:/dev/absent"], stderr=full_pipe[1])
    running.wait_for(component="sink serial")
    running.call(1)
    running.process.terminate()
    assert running.process.wait(PATIENCE_S) == 1


@pytest.mark.parametrize("is_service", [False, True])
def test_a_hang_up_finishes_the_open_transmission(site, terminal, is_service):
    running = site(is_service=is_service, **{"stdin": terminal} if is_service else {})
    running.open_call(1)
    running.process.send_signal(signal.SIGHUP)
    assert running.process.wait(PATIENCE_S) == 0
    assert len(running.logged(final=True)) == 1


def test_a_service_with_no_terminal_goes_on_after_logrotates_hang_up(site, tmp_path):
    running = site()
    running.open_call(1)
    (tmp_path / "log").rename(tmp_path / "log.1")
    running.process.send_signal(signal.SIGHUP)
    running.wait_for(transmission=1, final=True)
    running.call(2)
