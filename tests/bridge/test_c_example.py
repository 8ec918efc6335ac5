import subprocess

from edgelid_bridge.frames import encode_frame
from edgelid_bridge.messages import STATUS_REQUEST
from tests import needs
from tests.bridge.wire import BRIDGE, MESSAGES

pytestmark = needs.program("cc")


def test_the_example_heals_a_lost_final_and_shows_each_final_once(compile_c):
    final, heartbeat = MESSAGES["final decision"], MESSAGES["heartbeat"]
    lost = heartbeat["last_final"] | {"transmission": 8, "language": "en"}
    line = [
        final | {"seq": 1},
        heartbeat | {"seq": 2},
        heartbeat | {"seq": 4, "last_final": lost},
        final | lost | {"seq": 5, "late": True},
        heartbeat | {"seq": 6, "last_final": lost, "state": "deaf"},
        final | {"boot": 99, "seq": 0, "transmission": 1},
    ]
    result = compile_c(BRIDGE / "c" / "example.c")(b"".join(map(encode_frame, line)))
    lamps = ["tower: es", "tower: en", "tower: no audio", "tower: es"]
    assert result.stderr.decode().splitlines() == lamps
    assert result.stdout == 2 * encode_frame(STATUS_REQUEST)  # at the start and after the gap


def test_the_receiver_needs_no_heap_and_no_stdio(tmp_path):
    source = BRIDGE / "c" / "edgelid_receiver.c"
    subprocess.run(
        ["cc", "-std=c99", "-fno-stack-protector", "-c", source], cwd=tmp_path, check=True
    )
    needed = subprocess.check_output(["nm", "-u", tmp_path / "edgelid_receiver.o"], text=True)
    functions = {line.split()[-1].lstrip("_") for line in needed.splitlines()}
    assert functions <= {"memcpy", "memmove", "memset", "strcmp", "GLOBAL_OFFSET_TABLE_"}
