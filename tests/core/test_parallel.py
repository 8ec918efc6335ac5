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


KILLED_WORKER = """
import os, signal, sys
from edgelid import EdgelidError
from edgelid.parallel import map_on_all_cores
os.sched_getaffinity = lambda _: {0, 1}
try:
    list(map_on_all_cores(lambda n: n == 999 and signal.raise_signal(9), range(50_000)))
except EdgelidError as error:
    sys.exit(str(error))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are used only on Linux")
def test_a_killed_worker_gives_one_line():
    command = [sys.executable, "-c", KILLED_WORKER]
    [line] = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr.splitlines()
    assert line.startswith("A worker process was killed")
