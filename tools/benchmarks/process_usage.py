"""What a running process has used, from Linux's /proc."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

# The offset, device and inode; the resident size; and how much of that is not the file's.
_MAPPING = re.compile(
    r"^\w+-\w+ \S+ (\S+ \S+ \d+).*?^Rss: +(\d+).*?^Anonymous: +(\d+)", re.M | re.S
)


def memory_mb(process: int | str, peak: bool = False) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    [kibibytes] = re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)
    return int(kibibytes) * 1024 / 1e6


def resident_together_mb(processes: Iterable[int]) -> float:
    """Their resident memory now, counting once each part of a file that several have mapped."""
    kibibytes: dict[object, int] = {}
    for process in processes:
        smaps = Path(f"/proc/{process}/smaps").read_text()
        for place, (part, resident, own) in enumerate(_MAPPING.findall(smaps)):
            kibibytes[process, place] = int(own)
            kibibytes[part] = max(kibibytes.get(part, 0), int(resident) - int(own))
    return sum(kibibytes.values()) * 1024 / 1e6


def family_of(process: int) -> list[int]:
    """The process, then its children."""
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return [process, *(int(child) for each in lists for child in each.read_text().split())]


def cpu_s(process: int) -> float:
    """Over all its threads, by the process's own clock."""
    return time.clock_gettime((~process << 3) | 2)  # as clock_getcpuclockid(3) makes it


def named_threads_cpu_s(process: int, name: str) -> float:
    threads = Path(f"/proc/{process}/task").iterdir()
    named = [thread for thread in threads if (thread / "comm").read_text().strip() == name]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in named) / 1e9
