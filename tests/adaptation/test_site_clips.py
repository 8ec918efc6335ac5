from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid.adaptation.hold_out import HoldOut
from edgelid.adaptation.site_clips import MAX_CLIPS, SiteClips
from edgelid.adaptation.starting_model import shipped_model_for
from edgelid.api import DEFAULT_MODEL, EdgelidError, open_bundle
from edgelid.corpus.manifest import Clip
from edgelid.model.shipped import shipped_models


def clips_in(labelled_by="", **counts):
    return [
        Clip(Path(f"{language}/{labelled_by}{n:04}.wav"), language, labelled_by=labelled_by)
        for language, count in counts.items()
        for n in range(count)
    ]


def test_a_large_site_keeps_its_rare_language_and_every_label_that_a_person_gave():
    site = SiteClips.of(clips_in("model", es=30, en=5000) + clips_in("person", en=100))
    counts = Counter((clip.language, clip.labelled_by) for clip in site.clips)
    assert counts == {("es", "model"): 30, ("en", "person"): 100, ("en", "model"): MAX_CLIPS - 130}
    assert "of 5130 listed" in next(site.remarks())


def test_a_stray_label_counts_as_other_and_is_named():
    site = SiteClips.of(clips_in(es=9, en=9, gl=2, other=1, no_speech=4))
    assert site.languages == ["en", "es"]
    assert list(site.remarks()) == ["Clips: 9 en, 9 es, 3 other.", "Counted as other: 2 gl."]


def test_a_folder_that_the_sink_sorted_does_not_pass_for_a_persons():
    name = Path("es/000000007_20261231T235959Z_tower.wav")
    kept = [Clip(name, "es"), Clip(name, "es", labelled_by="person")]
    *_, remark = SiteClips.of(clips_in(es=9, en=9) + kept).remarks()
    assert remark.startswith("1 of the 20 clips were sorted by the `clips` sink")


def test_one_wanted_language_is_refused():
    with pytest.raises(EdgelidError, match="at least two"):
        SiteClips.of(clips_in(es=9, en=9), ["es", "other"])


def test_a_language_goes_by_the_code_that_the_model_knows():
    assert SiteClips.of(clips_in(nb=3, no=3, en=9), known=["no", "en"]).languages == ["en", "no"]


@pytest.mark.parametrize("languages", [{"es", "en"}, {"es"}])
def test_the_default_model_is_chosen_if_it_knows_the_languages(languages):
    assert shipped_model_for(languages) == DEFAULT_MODEL


@pytest.mark.parametrize("languages", [{"pt", "en"}, {"es", "en", "fr"}, {"qu", "es"}])
def test_otherwise_the_model_with_most_languages_is_chosen(languages):
    counts = {name: len(open_bundle(name).spec.languages) for name in shipped_models()}
    assert counts[shipped_model_for(languages)] == max(counts.values())


@pytest.mark.parametrize(
    ("speakers", "recordings", "unit"),
    [(11, 7, "speaker"), (2, 7, "recording"), (0, 7, "recording"), (0, 1, "time"), (0, 60, "time")],
)
def test_the_largest_unit_that_there_is_enough_of_is_held_out(speakers, recordings, unit):
    clips = [
        Clip(
            Path(f"{n * recordings // 60:02}.wav"),
            ["es", "en"][n % 2],
            f"speaker {n % speakers}" if speakers else "",
            start_s=n,
        )
        for n in range(60)
    ]
    hold_out = HoldOut.of(clips)
    groups = {
        "speaker": [clip.speaker for clip in clips],
        "recording": [clip.path for clip in clips],
        "time": [clip.start_s // 6 for clip in clips],
    }[unit]
    assert hold_out.unit == unit
    assert len({*zip(groups, hold_out.folds, strict=True)}) == len(set(groups))
    assert set(hold_out.folds) == set(range(5))


@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from(["", *"ABCDEF"])), min_size=10))
def test_no_language_is_ever_held_out_whole(rows):
    clips = [
        Clip(Path(f"{recording}.wav"), ["es", "en"][n % 2], speaker, start_s=n)
        for n, (recording, speaker) in enumerate(rows)
    ]
    folds = defaultdict(set)
    for clip, fold in zip(clips, HoldOut.of(clips).folds, strict=True):
        folds[clip.language].add(fold)
    assert min(map(len, folds.values())) > 1
