"""Cut long English radio recordings into sentences, model-labelled by Whisper small."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import click
import soundfile
from rich.progress import track

from edgelid.audio.files import find_audio_files, read_audio
from tools.whisper_baseline import WHISPER_RATE_HZ, load_whisper

MIN_LOG_PROBABILITY = -0.8
# Whisper follows its prompt's style, and digits would not show how a number was said.
PROMPT = (
    "Tower, November four two seven, flight level three five zero, heading one eight zero. "
    "Roger, descend and maintain five thousand, runway two six, one two four point five."
)


def transcribe(recording: Path, out: Path) -> Iterator[list[str]]:
    whisper = load_whisper("small")
    numerals = [
        i
        for token, i in whisper.hf_tokenizer.get_vocab().items()
        if re.fullmatch(r"Ġ?[0-9]+", token)
    ]
    samples = read_audio(recording).resampled(WHISPER_RATE_HZ).samples
    segments, _ = whisper.transcribe(
        samples,
        "en",
        beam_size=1,
        temperature=0,
        initial_prompt=PROMPT,
        suppress_tokens=[-1, *numerals],
    )
    for segment in segments:
        clip = samples[int(segment.start * WHISPER_RATE_HZ) : int(segment.end * WHISPER_RATE_HZ)]
        if len(clip) >= WHISPER_RATE_HZ:
            name = f"{recording.stem}-{segment.id:03}.flac"
            soundfile.write(out / name, clip.clip(-1, 1), WHISPER_RATE_HZ)
            is_sure = segment.avg_logprob > MIN_LOG_PROBABILITY and segment.compression_ratio < 2.4
            yield [name, "en", f"radio-{recording.stem}", segment.text.strip() if is_sure else ""]


@click.command(help=__doc__)
@click.argument("recordings", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(recordings: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    manifest = "path\tlanguage\tspeaker\ttext\n"
    for recording in track(find_audio_files(recordings), "Transcribing"):
        rows_path = out / f"{recording.stem}.rows"
        if not rows_path.exists():
            rows = list(transcribe(recording, out))
            with rows_path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter="\t").writerows(rows)
        manifest += rows_path.read_text("utf-8")
    (out / "radio.tsv").write_text(manifest, "utf-8")


if __name__ == "__main__":
    main()
