"""Opens a file's audio track with FFmpeg, which may open nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

import av

from edgelid.audio.raw_format import RawFormat
from edgelid.audio.samples import check_channels
from edgelid.audio.wav_header import read_wav_header

_OPTIONS = {
    "protocol_whitelist": "none",  # a playlist may name other files, and network addresses
    "max_probe_packets": "1",  # searching a WAV for DTS takes longer than reading it
}
_NOT_AUDIO = "is not audio that can be read. Save it as WAV, or give --raw if it has no header."
_CONVERT = "which cannot be read. Convert it with `sndfile-convert -pcm16 FILE converted.wav`."


class UndecodableError(Exception):
    """The rest of a line that starts with the file's name."""


class Track:
    def __init__(
        self, file: IO[bytes], container: av.container.InputContainer, is_big_endian: bool
    ) -> None:
        self._file, self.container = file, container
        self.stream = next(stream for stream in container.streams.audio if stream.codec_context)
        self.decoder = stated = self.stream.codec_context
        check_channels(stated.channels or 1)
        if is_big_endian and stated.name.endswith("le"):  # FFmpeg turns only the header round
            name = stated.name.removesuffix("le") + "be"
            self.decoder = cast(av.AudioCodecContext, av.CodecContext.create(name, "r"))
            self.decoder.sample_rate, self.decoder.layout = stated.sample_rate, stated.layout

    def packets(self) -> Iterator[av.Packet[av.AudioStream]]:
        try:
            yield from self.container.demux(self.stream)
        except (av.FFmpegError, ValueError):
            if self._file.read(1):  # otherwise it was only cut short
                raise UndecodableError(
                    "is damaged, or is unlike files joined. Give the parts one by one."
                ) from None

    def decode(self, packet: av.Packet[av.AudioStream]) -> list[av.AudioFrame]:
        try:
            return self.decoder.decode(packet)
        except av.FFmpegError:
            return []  # damage, or the tags between joined files


@contextmanager
def open_track(file: IO[bytes], raw: RawFormat | None) -> Iterator[Track]:
    header = read_wav_header(file)
    if header.mistaken_encoding:
        raise UndecodableError(f"is a WAV in {header.mistaken_encoding}, {_CONVERT}")
    options = _OPTIONS | {"ignore_length": str(int(header.is_too_short))}
    if raw:
        options |= {"sample_rate": str(raw.rate_hz), "ch_layout": f"{raw.channels}C"}
    file.seek(0)
    try:
        container = av.open(file, "r", format=raw.encoding if raw else None, options=options)
    except (av.FFmpegError, OSError, ValueError):  # a damaged header leads to impossible seeks
        refusal = f"is a kind of big-endian WAV {_CONVERT}" if header.is_big_endian else _NOT_AUDIO
        raise UndecodableError(refusal) from None
    with container:
        # By a suffix such as `.ul`, FFmpeg knows the encoding but guesses the rate.
        is_guess = not raw and container.format.long_name.startswith("PCM ")
        if is_guess or not any(stream.codec_context for stream in container.streams.audio):
            raise UndecodableError(_NOT_AUDIO)
        yield Track(file, container, header.is_big_endian)
