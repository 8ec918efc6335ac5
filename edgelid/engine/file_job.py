"""Identifies many files, where one bad file must not stop the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from edgelid import parallel
from edgelid.audio.files import (
    AUDIO_SUFFIXES,
    HEADERLESS_SUFFIXES,
    STDIN,
    find_audio_files,
    read_blocks,
)
from edgelid.audio.raw_format import RawFormat
from edgelid.decision import Decision, Status
from edgelid.engine.engine import Engine
from edgelid.errors import EdgelidError
from edgelid.text.progress import with_progress

Outcome = Decision | EdgelidError


@dataclass(frozen=True)
class FileJob:
    engine: Engine
    by_transmission: bool = False
    channel: int | None = None
    raw: RawFormat | None = None

    def files_at(self, path: Path) -> list[Path]:
        """A folder without audio stays in the list, to be reported in its turn."""
        return self._found_below(path) or [path]

    def outcomes(self, path: Path) -> Iterator[Outcome]:
        try:
            if not self._found_below(path):
                raise EdgelidError(f"{path} holds no audio files. Name another folder, or a file.")
            if self.by_transmission:
                yield from self._transmissions(path)
            else:
                yield self.engine.identify_blocks(read_blocks(path, self.channel, self.raw))
        except EdgelidError as error:
            yield error

    def _found_below(self, path: Path) -> list[Path]:
        suffixes = AUDIO_SUFFIXES | HEADERLESS_SUFFIXES if self.raw else AUDIO_SUFFIXES
        return [path] if path == STDIN else find_audio_files(path, suffixes)

    def _transmissions(self, path: Path) -> Iterator[Decision]:
        stream, duration_s, any_found = None, 0.0, False
        for block in read_blocks(path, self.channel, self.raw):
            stream = stream or self.engine.stream(block.rate_hz, provisional=False)
            duration_s += block.duration_s
            for decision in stream.feed(block.samples):
                any_found = True
                yield decision
        assert stream is not None
        nothing = [] if any_found else [Decision(0.0, duration_s, True, Status.NO_SPEECH)]
        yield from stream.close() or nothing


def identify_files(job: FileJob, paths: Sequence[Path]) -> Iterator[tuple[Path, Outcome]]:
    """Each file's outcomes, in the order given, with folders searched for audio."""
    files = [file for path in paths for file in job.files_at(path)]
    if len(files) < parallel.MIN_ITEMS or STDIN in files:
        # One at a time, so that a long recording's lines appear as they are found.
        yield from ((file, outcome) for file in files for outcome in job.outcomes(file))
        return
    results = parallel.map_on_all_cores(lambda file: list(job.outcomes(file)), files)
    for file, outcomes in zip(
        files, with_progress(results, "Identifying", len(files)), strict=True
    ):
        yield from ((file, outcome) for outcome in outcomes)
