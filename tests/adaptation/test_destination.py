import resource
import signal
import subprocess
import sys

import pytest

from edgelid import Engine
from edgelid.adaptation.destination import check_destination
from edgelid.api import DEFAULT_MODEL, EdgelidError, open_bundle
from edgelid.model.bundle_writer import write_bundle

WRITE = """
import os, sys
from pathlib import Path
from edgelid.api import DEFAULT_MODEL, open_bundle
from edgelid.model.bundle_writer import write_bundle
out, signal, count = Path(sys.argv[1]), int(sys.argv[2]), iter(range(int(sys.argv[3]), -99, -1))
os.fsync = lambda _: next(count) or os.kill(os.getpid(), signal)
bundle = open_bundle(DEFAULT_MODEL)
write_bundle(out, bundle.spec, bundle.stage_folders)
"""


def write_until(out, signal_number=0, files=-1, **options):
    command = [sys.executable, "-c", WRITE, out, str(signal_number), str(files)]
    assert subprocess.run(command, capture_output=True, **options).returncode != 0


@pytest.mark.parametrize(("signal_number", "files"), [(signal.SIGKILL, 0), (signal.SIGTERM, 3)])
def test_after_a_signal_the_retry_clears_what_was_left(adapt, site, out, signal_number, files):
    write_until(out, int(signal_number), files)
    assert any(out.iterdir())
    assert adapt(site(es=("es", 6), en=("en", 6))).returncode == 0
    assert set(out.iterdir()) == {out / "model.toml", *open_bundle(out).stage_folders.values()}
    assert Engine.load(out).languages == ("es", "en")


@pytest.mark.parametrize("room_bytes", [100, 100_000])
def test_a_write_that_runs_out_of_room_leaves_nothing(out, room_bytes):
    limit = resource.RLIMIT_FSIZE, (room_bytes, room_bytes)
    write_until(out, preexec_fn=lambda: resource.setrlimit(*limit))
    assert not any(out.iterdir())


def test_a_users_files_beside_what_was_left_are_kept(out, tmp_path):
    write_until(out, int(signal.SIGKILL), 2)
    (out / "notes-20260101").mkdir()
    with pytest.raises(EdgelidError, match="not an adapted model"):
        check_destination(out, tmp_path / "source", "site")
    write_bundle(out, open_bundle(DEFAULT_MODEL).spec, {})
    assert sorted(entry.name for entry in out.iterdir()) == ["model.toml", "notes-20260101"]
