import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from edgelid.host import PluginHost
from edgelid_bridge.frames import FrameReader
from tests import needs
from tests.bridge.console import Console
from tests.bridge.wire import BRIDGE

STRICT_C = "-std=c99 -O1 -Wall -Wextra -Wpedantic -Wconversion -Werror"
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    """Builds a program around the receiver, and returns a function that runs it on some bytes."""
    folder = tmp_path_factory.mktemp("c")
    cc = ["cc", *STRICT_C.split(), *SANITIZERS.split(), "-I", BRIDGE / "c"]
    subprocess.run([*cc, "-c", BRIDGE / "c" / "edgelid_receiver.c"], cwd=folder, check=True)

    def build(source):
        program = folder / source.stem
        subprocess.run([*cc, source, "edgelid_receiver.o", "-o", program], cwd=folder, check=True)

        def run(data):
            # There is no heap to leak, and the leak checker fails in some containers.
            options = {"ASAN_OPTIONS": "detect_leaks=0"}
            result = subprocess.run([program], input=data, capture_output=True, env=options)
            assert result.returncode == 0, result.stderr.decode()
            return result

        return run

    return build


@pytest.fixture(scope="session")
def receive_in_c(compile_c):
    run = compile_c(Path(__file__).with_name("print_received.c"))
    return lambda data: [
        json.loads(line.decode(errors="replace")) for line in run(data).stdout.splitlines()
    ]


@pytest.fixture(scope="session", params=["python", pytest.param("c", marks=needs.program("cc"))])
def receive(request):
    """Each receiver in turn: bytes in, messages and the names of damage out."""
    if request.param == "c":
        return request.getfixturevalue("receive_in_c")
    return lambda data: FrameReader().feed(data)


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack.callback


@pytest.fixture
def plug_in(cleanup):
    def plug(reading=True):
        console = Console()
        cleanup(console.unplug)
        if reading:
            console.start_reading()
        return console

    return plug


@pytest.fixture
def console(plug_in):
    return plug_in()


@pytest.fixture
def serial_sink(cleanup):
    def build(port, **settings):
        sink = PluginHost().build("sink", "serial", {"port": str(port), **settings})
        cleanup(sink.close)
        return sink

    return build
