"""Keeps each transmission's audio, sorted by language, for `edgelid review` and `adapt`."""

import io
import re
from collections import deque
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import soundfile
from msgspec import Meta

from edgelid import api

# The leading count orders the clips, which a clock that steps could not.
_OWN_NAME = re.compile(r"(\d{9})_\d{8}T\d{6}Z_.*\.wav")
_MAX_CHANNEL_LETTERS = 40  # a channel may be named after a long path


class ClipsSink(api.Sink):
    """Saves audio in a folder per language or `uncertain`, deleting its oldest past `max_mb`."""

    class Settings(api.Settings):
        folder: str
        max_mb: Annotated[float, Meta(gt=0)] = 500.0

    settings: Settings
    wants_audio = True
    wants_levels = False

    def open(self) -> None:
        self._folder = Path(self.settings.folder).expanduser()
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise api.EdgelidError(
                f"Cannot make {self._folder}: {error.strerror}. Check the path and its permissions."
            ) from None
        own = [path for path in self._folder.glob("*/*.wav") if _OWN_NAME.fullmatch(path.name)]
        own.sort(key=lambda path: path.name)
        self._clips = deque((str(path), path.stat().st_size) for path in own)
        self._total_bytes = sum(size for _, size in self._clips)
        self._count = int(own[-1].name[:9]) if own else 0

    def send(self, event: api.Event) -> None:
        if not isinstance(event, api.Report) or event.audio is None:
            return
        if event.decision.status is api.Status.OTHER_LANGUAGE:
            self._save(event, event.audio, api.OTHER)
        elif event.decision.status is not api.Status.NO_SPEECH:
            self._save(event, event.audio, event.decision.language or api.Status.UNCERTAIN.value)

    def _save(self, report: api.Report, audio: api.Audio, subfolder: str) -> None:
        wav = io.BytesIO()
        soundfile.write(wav, audio.samples.clip(-1, 1), audio.rate_hz, "PCM_16", format="WAV")
        size = len(wav.getvalue())
        if size > self.settings.max_mb * 1e6:
            return
        while self._total_bytes + size > self.settings.max_mb * 1e6:
            oldest, oldest_size = self._clips.popleft()
            Path(oldest).unlink(missing_ok=True)
            self._total_bytes -= oldest_size
        path = self._folder / subfolder / _name(self._count + 1, report)
        path.parent.mkdir(exist_ok=True)
        partial = self._folder / ".partial"
        partial.write_bytes(wav.getvalue())
        partial.replace(path)
        self._clips.append((str(path), size))
        self._total_bytes += size
        self._count += 1


def _name(count: int, report: api.Report) -> str:
    """It ends in the log's own `transmission` and `unix_time_s`, since the first repeats by run."""
    when = datetime.fromtimestamp(report.unix_time_s, UTC)
    channel = re.sub(r"\W", "-", report.channel)[:_MAX_CHANNEL_LETTERS]
    logged = f"{report.transmission}_{report.to_json()['unix_time_s']}"
    return f"{count:09}_{when:%Y%m%dT%H%M%SZ}_{channel}_{logged}.wav"
