"""Play a tower exchange through the live engine and a virtual serial cable into the monitor."""

import os
import pty
import select
import signal
import subprocess
import sys
import tty
from pathlib import Path

EDGELID = Path(sys.executable).with_name("edgelid")
EXCHANGE = Path(__file__).with_name("demo.flac")
DRAIN_S = 0.5


def open_port() -> tuple[int, str]:
    """A pty: the descriptor of its far end, and the name that a program opens."""
    far_end, port = pty.openpty()
    tty.setraw(port)
    return far_end, os.ttyname(port)


def main() -> None:
    (box_end, box_port), (console_end, console_port) = open_port(), open_port()
    print("Six synthetic transmissions, in real time: es, es, en, en with a Spanish hello, en, es.")
    print("This is what the console receives over the serial line:\n", flush=True)
    listen = [
        "listen",
        "--realtime",
        "--source",
        f"file:{EXCHANGE}",
        "--sink",
        f"serial:{box_port}",
    ]
    with subprocess.Popen([EDGELID, "monitor", console_port], stderr=subprocess.PIPE) as monitor:
        try:
            assert monitor.stderr is not None
            monitor.stderr.readline()  # it says so when its port is open
            with subprocess.Popen([EDGELID, *listen]) as listener:
                while (
                    ready := select.select([box_end], [], [], DRAIN_S)[0]
                ) or listener.poll() is None:
                    if ready:
                        os.write(console_end, os.read(box_end, 4096))
        finally:
            monitor.send_signal(signal.SIGINT)
    if listener.returncode:
        sys.exit(listener.returncode)
    print(f"\nNow try your own voice, on the microphone:\n\n    {os.path.relpath(EDGELID)} listen")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
