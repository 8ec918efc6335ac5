from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from edgelid.corpus.manifest import Clip
from edgelid.training.recipe import DataSpec, SplitSpec
from edgelid.training.split import assign_parts, read_corpus
from edgelid.training.stage_data import StageData


def clips_of(speaker, count, folder="read", language="es"):
    return [Clip(Path(folder, f"{speaker}-{n}.wav"), language, speaker) for n in range(count)]


@given(st.lists(st.integers(1, 50), min_size=2, max_size=30), st.integers(0, 99))
def test_no_speaker_is_in_two_parts_and_no_part_is_empty(counts, seed):
    clips = [
        clip for speaker, count in enumerate(counts) for clip in clips_of(f"s{speaker}", count)
    ]
    parts = assign_parts(clips, SplitSpec(), seed)
    parts_of_speaker = defaultdict(set)
    for clip, part in zip(clips, parts, strict=True):
        parts_of_speaker[clip.speaker].add(part)
    assert all(len(own) == 1 for own in parts_of_speaker.values())
    assert set(parts) == {"acoustic", "language"}
    assert parts == assign_parts(clips, SplitSpec(), seed)


def test_each_language_is_shared_out_as_asked():
    clips = [c for n in range(200) for c in clips_of(f"s{n}", 1, language=("es", "en")[n % 2])]
    parts = assign_parts(clips, SplitSpec(parts={"big": 9, "small": 1}), 0)
    small = [clip.language for clip, part in zip(clips, parts, strict=True) if part == "small"]
    assert Counter(small) == {"es": 10, "en": 10}


def test_unnamed_speakers_stay_together_unless_split_by_sentence():
    clips = clips_of("", 10)
    assert len(set(assign_parts(clips, SplitSpec(), 0))) == 1
    assert Counter(assign_parts(clips, SplitSpec(by="sentence"), 0)) == {
        "acoustic": 5,
        "language": 5,
    }


def test_spans_of_one_recording_are_learnt_from_apart(tmp_path):
    soundfile.write(tmp_path / "day.wav", np.repeat([0.25, -0.5], 8000), 8000)
    (tmp_path / "day.csv").write_text("path,language,start_s,end_s\nday.wav,es,0,1\nday.wav,en,1,")
    recipe = SimpleNamespace(
        languages=("es", "en"), data=[DataSpec(clips="day.csv")], split=SplitSpec(), seed=0
    )
    heard = [
        set(StageData.samples(SimpleNamespace(rate_hz=8000), clip))
        for clip in read_corpus(recipe, tmp_path)
    ]
    assert heard == [{0.25}, {-0.5}]
