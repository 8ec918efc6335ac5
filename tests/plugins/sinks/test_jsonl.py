import json
import os
from contextlib import closing

import pytest

from edgelid.api import Fault, Level, Started
from edgelid.host import PluginHost
from tests.bridge.console import heartbeat, report


def write(path, events, **settings):
    with closing(PluginHost([]).build("sink", "jsonl", {"path": str(path), **settings})) as sink:
        sink.open()
        for event in events:
            sink.send(event)


def read(*paths):
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("settings", "types"),
    [
        ({}, ["decision", "decision", "fault"]),
        ({"provisional": False, "heartbeats": True}, ["decision", "fault", "heartbeat"]),
    ],
)
def test_what_is_logged(tmp_path, settings, types):
    events = [Started(("a",), ("es",)), Level("a", 0), report(1, final=False), report(1)]
    write(tmp_path / "log", [*events, Fault("mic", "two\nlines"), heartbeat("a")], **settings)
    assert [line["type"] for line in read(tmp_path / "log")] == types


def test_rotation_keeps_the_newest_lines_within_the_limit(tmp_path):
    write(tmp_path / "log", map(report, range(40)), max_mb=0.001, backups=2)
    files = sorted(tmp_path.iterdir(), reverse=True)
    assert [file.name for file in files] == ["log.2", "log.1", "log"]
    assert all(file.stat().st_size <= 1000 for file in files)
    numbers = [line["transmission"] for line in read(*files)]
    assert len(numbers) > 8 and numbers == list(range(40 - len(numbers), 40))


@pytest.mark.parametrize("zeros", [0, 500])
@pytest.mark.parametrize("kept", [0, 1, 12, 100, -2])
def test_a_power_cut_costs_only_the_last_line(tmp_path, kept, zeros):
    log = tmp_path / "log"
    write(log, [report(1), report(2)])
    first, second = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(first + second[:kept] + bytes(zeros))
    write(log, [report(3)])
    assert [line["transmission"] for line in read(log)] == [1, 3]


def test_text_that_is_not_its_own_is_never_cut(tmp_path):
    (tmp_path / "log").write_text("my notes")
    write(tmp_path / "log", [report(1)])
    assert (tmp_path / "log").read_text().startswith("my notes\n{")


def test_each_line_goes_straight_to_the_disk(tmp_path, monkeypatch):
    flags, real_open = {}, os.open
    monkeypatch.setattr(
        os, "open", lambda path, f, *mode: real_open(path, flags.setdefault(str(path), f), *mode)
    )
    write(tmp_path / "log", [report(1)])
    assert flags[str(tmp_path / "log")] & os.O_DSYNC
