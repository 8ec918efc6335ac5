import subprocess
import sys

import pytest

WORK = """
import os, time
from edgelid.parallel import map_on_all_cores
os.sched_getaffinity = lambda _: {0, 1}
for _ in map_on_all_cores(time.sleep, [0.01] * 10_000):
    print("working", flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are used only on Linux")
def test_workers_do_not_outlive_a_killed_parent():
    parent = subprocess.Popen([sys.executable, "-c", WORK], stdout=subprocess.PIPE)
    assert parent.stdout.readline() == b"working\n"
    parent.kill()
    parent.communicate(timeout=60)  # returns once no worker holds the pipe open
