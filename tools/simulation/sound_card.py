"""A sound card for tests and benchmarks, on any machine with PulseAudio."""

import os
import subprocess
import time
from pathlib import Path

import soundfile

_PATIENCE_S = 60


class SoundCard:
    """A private PulseAudio server. What is played into it comes out of the input `pulse`.

    Its clients need `environment`.
    """

    def __init__(self, folder: str) -> None:
        self._socket = f"{folder}/socket"
        self.environment = {
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_RUNTIME_PATH": folder,
            "PULSE_STATE_PATH": folder,
            "PULSE_COOKIE": f"{folder}/cookie",
        }
        self.server: subprocess.Popen[bytes] | None = None

    def plug_in(self) -> None:
        modules = [
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            "module-null-sink sink_name=radio norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += [f"--load={module}" for module in modules]
        self.server = subprocess.Popen(
            command, env=os.environ | self.environment, stderr=subprocess.DEVNULL
        )
        self._wait_for_any("sources")

    def unplug(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()

    def play(self, path: Path) -> None:
        """Wait until something records, then until the file has been played."""
        self._wait_for_any("source-outputs")
        timeout_s = soundfile.info(path).duration + _PATIENCE_S
        subprocess.run(["paplay", "--latency-msec=500", path], check=True, timeout=timeout_s)

    def _wait_for_any(self, kind: str) -> None:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not subprocess.run(["pactl", "list", "short", kind], capture_output=True).stdout:
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"PulseAudio has no {kind}.")
            time.sleep(0.01)
