import gzip
import json
import os
import shutil
import subprocess
from contextlib import closing

import pytest

from edgelid.api import Fault, Level, Started
from edgelid.host import PluginHost
from tests import needs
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
    log, lines_at_each_sync = tmp_path / "log", []
    monkeypatch.setattr(os, "fsync", lambda _: lines_at_each_sync.append(len(read(log))))
    write(log, [report(1), report(2)])
    assert lines_at_each_sync == [0, 1, 2]  # the first is the folder's


def around(action):
    yield report(1)
    action()
    yield from (report(2), report(3))


def numbers_in(*paths):
    return [line["transmission"] for line in read(*paths)]


def test_a_log_that_is_removed_begins_again(tmp_path):
    write(log := tmp_path / "log", around(log.unlink))
    assert numbers_in(log) == [2, 3]


def test_a_line_outlives_a_removal_while_it_is_written(tmp_path, monkeypatch):
    (log := tmp_path / "log").write_text("{}\n")
    removals = [log.unlink]
    monkeypatch.setattr(os, "fsync", lambda _: removals and removals.pop()())
    write(log, [report(1)])
    assert numbers_in(log) == [1]


def test_a_folder_that_is_removed_is_a_fault(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    with pytest.raises(FileNotFoundError):
        write(folder / "log", around(lambda: shutil.rmtree(folder)))


@needs.program("logrotate")
@pytest.mark.parametrize(
    "way",
    ["create", "nocreate", "copytruncate", "renamecopy", "compress", "dateext", "olddir old"],
)
def test_logrotate_loses_and_repeats_nothing(tmp_path, way):
    (folder := tmp_path / "logs" / "old").mkdir(parents=True)
    log, config = folder.with_name("log"), tmp_path / "config"
    log.parent.chmod(0o700)  # it refuses what others may write to
    config.touch(0o600)
    config.write_text(f'"{log}" {{\nrotate 3\n{way}\n}}\n')
    command = ["logrotate", "--force", "--state", tmp_path / "state", config]
    write(log, around(lambda: subprocess.run(command, check=True, timeout=60)))
    [old] = log.parent.rglob("log?*")
    if way == "compress":
        old.write_bytes(gzip.decompress(old.read_bytes()))
    assert (numbers_in(old), numbers_in(log)) == ([1], [2, 3])
