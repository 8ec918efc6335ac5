"""Count the clips on which a bundle's int8 network and its float original give the same answer.

Training leaves the original in its cache, as `encoder-*/float.onnx`.
"""

import shutil
import tempfile
from pathlib import Path

import click

from edgelid import Engine
from edgelid.audio.files import read_audio
from edgelid.corpus.manifest import read_clips
from edgelid.decision import OTHER
from edgelid.model.bundle import open_bundle
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.shipped import DEFAULT_MODEL


@click.command(help=__doc__)
@click.argument("float_graph", type=click.Path(exists=True, path_type=Path))
@click.argument("manifests", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--model", default=DEFAULT_MODEL)
def main(float_graph: Path, manifests: tuple[Path, ...], model: str) -> None:
    bundle = open_bundle(model)
    with tempfile.TemporaryDirectory() as folder:
        encoder = shutil.copytree(bundle.stage_folders["encoder"], Path(folder, "encoder"))
        shutil.copy(float_graph, encoder / "encoder.onnx")
        write_bundle(
            Path(folder, "model"), bundle.spec, {**bundle.stage_folders, "encoder": encoder}
        )
        engines = [Engine.load(model), Engine.load(Path(folder, "model"))]
    clips = [clip for manifest in manifests for clip in read_clips(manifest)]
    same_language = same_class = same_status = 0
    for clip in clips:
        audio = read_audio(clip.path)
        pair = [engine.identify(audio.samples, audio.rate_hz) for engine in engines]
        ranks = [sorted(d.probabilities, key=d.probabilities.__getitem__) for d in pair]
        same_language += len({tuple(name for name in rank if name != OTHER) for rank in ranks}) == 1
        same_class += ranks[0][-1:] == ranks[1][-1:]
        same_status += len({(decision.status, decision.language) for decision in pair}) == 1
    print(f"Of {len(clips)} clips, the same likelier language: {same_language}")
    print(f"The same likeliest class: {same_class}\nThe same status and language: {same_status}")


if __name__ == "__main__":
    main()
