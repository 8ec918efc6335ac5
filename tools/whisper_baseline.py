"""faster-whisper on one thread in int8, converted from OpenAI's weights on first use."""

import functools
from pathlib import Path

from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel

WHISPER_RATE_HZ = 16_000
_CACHE = Path(__file__).parent.parent / ".cache"


@functools.cache
def load_whisper(size: str) -> WhisperModel:
    folder = _CACHE / f"faster-whisper-{size}"
    if not (folder / "tokenizer.json").exists():
        converter = TransformersConverter(f"openai/whisper-{size}", copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
    return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1)
