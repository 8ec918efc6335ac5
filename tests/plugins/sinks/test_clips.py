import json
from contextlib import closing
from dataclasses import replace

import numpy as np

from edgelid.api import Audio, Decision, Status, read_audio
from edgelid.corpus.manifest import read_clips
from edgelid.host import PluginHost
from tests.bridge.console import report

SECOND = Audio(np.linspace(-0.5, 0.5, 8000, dtype=np.float32), 8000)


def save(folder, reports, **settings):
    with closing(
        PluginHost([]).build("sink", "clips", {"folder": str(folder), **settings})
    ) as sink:
        sink.open()
        for each in reports:
            sink.send(replace(each, audio=SECOND))
    return sorted(folder.rglob("*.wav"), key=lambda path: path.name)


def undecided(transmission, status):
    return replace(report(transmission), decision=Decision(0, 1, True, status))


def test_decided_clips_are_kept_privately_by_language(tmp_path):
    folder = tmp_path / "clips"
    clips = save(
        folder, [report(1, "../a/b"), undecided(2, Status.NO_SPEECH), report(3, language="en")]
    )
    assert [clip.parent for clip in clips] == [folder / "es", folder / "en"]
    assert np.allclose(read_audio(clips[0]).samples, SECOND.samples, atol=1e-4)
    assert folder.stat().st_mode & 0o077 == 0


def test_doubtful_clips_are_kept_and_are_no_language(tmp_path):
    sure, doubtful = save(tmp_path, [report(1), undecided(2, Status.UNCERTAIN)])
    assert doubtful.parent == tmp_path / "uncertain"
    assert [clip.path for clip in read_clips(tmp_path)] == [sure]


def test_a_name_leads_to_one_line_of_the_log_even_across_runs(tmp_path):
    reports = [report(1), report(2), replace(report(1), unix_time_s=1798761600.9996)]
    clips = save(tmp_path / "clips", reports)
    settings = {"path": str(tmp_path / "log")}
    with closing(PluginHost([]).build("sink", "jsonl", settings)) as log:
        log.open()
        for each in reports:
            log.send(each)
    lines = map(json.loads, (tmp_path / "log").read_text().splitlines())
    logged = [[str(line["transmission"]), str(line["unix_time_s"])] for line in lines]
    assert [clip.stem.split("_")[-2:] for clip in clips] == logged


def test_clips_that_0_3_0_named_are_counted_on_from_and_pruned(tmp_path):
    (tmp_path / "es").mkdir()
    for count in (7, 8):
        (tmp_path / "es" / f"{count:09}_20261231T235959Z_tower.wav").write_bytes(bytes(20_000))
    clips = save(tmp_path, [undecided(1, Status.UNCERTAIN)], max_mb=0.05)
    assert [clip.name[:9] for clip in clips] == ["000000008", "000000009"]


def test_the_cap_removes_its_own_oldest_across_restarts_and_clock_steps(tmp_path):
    (tmp_path / "es").mkdir()
    (tmp_path / "es" / "mine.wav").write_bytes(bytes(100_000))
    save(tmp_path, [report(1), report(2, language="en"), report(3)], max_mb=0.05)
    clips = save(tmp_path, [replace(report(1), unix_time_s=0)], max_mb=0.05)
    assert [clip.name[:9] for clip in clips] == ["000000002", "000000003", "000000004", "mine.wav"]
