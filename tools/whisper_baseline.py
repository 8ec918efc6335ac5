"""faster-whisper on one thread in int8, converted from OpenAI's weights on first use."""

import ctypes
import functools
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from edgelid.audio.samples import Samples

WHISPER_RATE_HZ = 16_000
_CACHE = Path(__file__).parent.parent / ".cache"
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h


@functools.cache
def load_whisper(size: str) -> Any:
    from faster_whisper import WhisperModel

    folder = _CACHE / f"faster-whisper-{size}"
    if not (folder / "tokenizer.json").exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(f"openai/whisper-{size}", copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
    return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1)


def keep_freed_memory() -> None:
    """Call before `load_whisper`. Otherwise about half of Whisper's time goes on page faults."""
    glibc = ctypes.CDLL("libc.so.6")
    glibc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    glibc.mallopt(_M_MMAP_MAX, 0)
    glibc.mallopt(_M_ARENA_MAX, 1)  # the heaps of other threads' arenas are unmapped regardless


def detect_language(size: str, samples: Samples) -> dict[str, float]:
    """Each language's probability, for `samples` at `WHISPER_RATE_HZ`."""
    return dict(load_whisper(size).detect_language(samples)[2])


def cached_language(size: str, samples: Samples) -> dict[str, float]:
    """As `detect_language`, which runs once for the same samples, whoever asks."""
    digest = hashlib.sha256(samples.tobytes()).hexdigest()[:24]
    path = _CACHE / "whisper-answers" / size / f"{digest}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text(json.dumps(detect_language(size, samples)))
        unfinished.replace(path)
    return json.loads(path.read_text())
