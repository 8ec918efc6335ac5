"""What a running process has used, from Linux's /proc."""

import re
import time
from pathlib import Path


def memory_mb(process: int | str, peak: bool = False) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    [kibibytes] = re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)
    return int(kibibytes) * 1024 / 1e6


def cpu_s(process: int) -> float:
    """Over all its threads, by the process's own clock."""
    return time.clock_gettime((~process << 3) | 2)  # as clock_getcpuclockid(3) makes it
