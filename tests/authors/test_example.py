import json
import os
import shutil

from edgelid import testing
from edgelid.testing import toy_speech
from tests.authors.conftest import EXAMPLE


def test_each_example_keeps_its_contract(example, speech_files, tmp_path):
    testing.check_source(
        example.Playlist, {"folder": str(speech_files["es"].parent), "pattern": "*.flac"}
    )
    testing.check_segmenter(example.Gate)
    testing.check_stage(example.Cepstrum, takes="audio")
    testing.check_stage(example.GmmTokenizer, takes="features", settings={"gaussians": 8})
    testing.check_stage(example.TokenRate, takes="hypotheses")
    testing.check_stage(example.Vote, takes="scores")
    testing.check_sink(example.Lamp, {"path": str(tmp_path / "lamp")})
    assert (tmp_path / "lamp").read_text() == "0"


def test_the_tokenizer_trains_without_transcripts_and_travels_in_a_bundle(
    example_site, run_edgelid, tmp_path
):
    toy_speech.write_corpus(tmp_path)
    for clip in tmp_path.glob("*.wav"):
        os.renames(clip, tmp_path / "clips" / clip.name[:2] / clip.name)
    shutil.copy(EXAMPLE / "recipe.toml", tmp_path)
    installed = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(example_site)}}
    assert run_edgelid("train", "recipe.toml", **installed).returncode == 0

    identify = ["identify", "--json", "--model", "tokenizer-model", "clips"]
    lines = [json.loads(line) for line in run_edgelid(*identify, **installed).stdout.splitlines()]
    assert sum(line["language"] == line["source"].split("/")[1] for line in lines) >= 40
    assert "No frontend plugin named 'cepstrum'" in run_edgelid(*identify, cwd=tmp_path).stderr


def test_the_source_and_the_sink_work_live(example_site, run_edgelid, speech_files, tmp_path):
    source = f"playlist:{speech_files['es'].parent},pattern=*.flac"
    sinks = ["--sink", f"lamp:{tmp_path / 'lamp'}", "--sink", "jsonl:-"]
    result = run_edgelid(
        "listen", "--source", source, *sinks, env=os.environ | {"PYTHONPATH": str(example_site)}
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["language"] for line in lines if line.get("final")] == ["en", "es"]
    assert (tmp_path / "lamp").read_text() == "1"
