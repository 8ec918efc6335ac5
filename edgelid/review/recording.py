"""Cuts recordings into transmissions, and saves each one's audio for the page."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edgelid.audio.files import read_blocks
from edgelid.audio.samples import Audio, Samples
from edgelid.audio.wav import audible_wav
from edgelid.decision import Decision
from edgelid.engine.file_job import FileJob
from edgelid.errors import EdgelidError
from edgelid.parallel import map_on_all_cores
from edgelid.plugin.stream_events import Decided, Heard, StreamEvent, own_audio
from edgelid.review.folder import ReviewFolder, is_review_audio
from edgelid.text.progress import with_progress

_MAX_PLAYED_RATE_HZ = 16_000
_WAVEFORM_BARS = 44
_MAX_LEVEL = 9


@dataclass(frozen=True)
class Cut:
    id: str
    """Names its audio file and its label, and is the same when the same audio is cut again."""
    decision: Decision
    levels: str
    """Its waveform, as a digit for each bar."""


@dataclass
class Recording:
    path: Path
    duration_s: float = 0.0
    cuts: list[Cut] = field(default_factory=list)
    error: EdgelidError | None = None
    """Why it was not read to its end."""


def cut_recordings(
    job: FileJob, paths: Sequence[Path], folder: ReviewFolder
) -> Iterator[Recording]:
    found = {file.resolve(): file for path in paths for file in job.files_at(path)}
    files = [file for file in found.values() if not is_review_audio(file)]
    recordings = map_on_all_cores(lambda file: _cut_recording(job, file, folder), files)
    return with_progress(recordings, "Cutting", len(files))


def _cut_recording(job: FileJob, path: Path, folder: ReviewFolder) -> Recording:
    recording, heard = Recording(path), defaultdict[int, list[Audio]](list)
    try:
        for event in _events(job, recording):
            if isinstance(event, Heard):
                heard[event.transmission].append(event.audio)
            elif isinstance(event, Decided):
                audio = own_audio(heard.pop(event.transmission), event.decision)
                recording.cuts.append(_saved(path, event.decision, audio, folder))
    except EdgelidError as error:
        recording.error = error
    return recording


def _events(job: FileJob, recording: Recording) -> Iterator[StreamEvent]:
    if recording.path.is_dir():
        raise EdgelidError(
            f"{recording.path} holds no audio files. Name another folder, or a file."
        )
    stream = None
    for block in read_blocks(recording.path, job.channel, job.raw):
        stream = stream or job.engine.stream(block.rate_hz, provisional=False, audio=True)
        recording.duration_s += block.duration_s
        yield from stream.push(block.samples)
    yield from stream.finish() if stream else ()


def _saved(path: Path, decision: Decision, audio: Audio, folder: ReviewFolder) -> Cut:
    place = os.fsencode(f"{path.name} {decision.start_s:.2f}")
    name = hashlib.sha256(place + audio.samples.tobytes()).hexdigest()[:16]
    folder.write_audio(name, audible_wav(audio.resampled(min(audio.rate_hz, _MAX_PLAYED_RATE_HZ))))
    return Cut(name, decision, _levels(audio.samples))


def _levels(samples: Samples) -> str:
    padded = np.pad(samples, (0, -len(samples) % _WAVEFORM_BARS))
    loudness = padded.reshape(_WAVEFORM_BARS, -1).std(axis=1)
    return "".join(f"{level:.0f}" for level in _MAX_LEVEL * loudness / loudness.max(initial=1e-9))
