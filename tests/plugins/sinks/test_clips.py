from contextlib import closing
from dataclasses import replace

import numpy as np

from edgelid.api import Audio, read_audio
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


def test_decided_clips_are_kept_privately_by_language(tmp_path):
    folder = tmp_path / "clips"
    clips = save(folder, [report(1, "../a/b"), report(2, language=None), report(3, language="en")])
    assert [clip.parent for clip in clips] == [folder / "es", folder / "en"]
    assert np.allclose(read_audio(clips[0]).samples, SECOND.samples, atol=1e-4)
    assert folder.stat().st_mode & 0o077 == 0


def test_the_cap_removes_its_own_oldest_across_restarts_and_clock_steps(tmp_path):
    (tmp_path / "es").mkdir()
    (tmp_path / "es" / "mine.wav").write_bytes(bytes(100_000))
    save(tmp_path, [report(1), report(2, language="en"), report(3)], max_mb=0.05)
    clips = save(tmp_path, [replace(report(1), unix_time_s=0)], max_mb=0.05)
    assert [clip.name[:9] for clip in clips] == ["000000002", "000000003", "000000004", "mine.wav"]
