import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edgelid import EdgelidError
from edgelid.api import Started
from edgelid.host import PluginHost
from edgelid.live.config import Config, EndpointConfig
from edgelid.live.setup import Setup
from edgelid.plugin.settings import parse_settings, read_settings
from tests.live.rig import free_port, wait_until

ROOT = Path(__file__).parents[2]


def site(toml):
    return Setup(parse_settings(tomllib.loads(toml), Config, "site.toml"))


@pytest.mark.parametrize(
    ("spec", "path", "max_mb"),
    [
        ("jsonl", "-", 50),
        ("jsonl:a:b,c.jsonl", "a:b,c.jsonl", 50),
        ("jsonl:day,n=1.jsonl", "day,n=1.jsonl", 50),
        ("jsonl:log,max_mb=1.5,backups=2", "log", 1.5),
        ("jsonl,max_mb=2", "-", 2),
    ],
)
def test_specs(spec, path, max_mb):
    settings = EndpointConfig(spec).build("sink", PluginHost([])).settings
    assert (settings.path, settings.max_mb) == (path, max_mb)


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("modle = 'es-en'", "'modle'. Did you mean 'model'?"),
        ("[[sources]]\nplugin='mic'\nchannels=[{name='a', prior={es=2}}]", "mean 'priors'?"),
        ("[[sources]]\nplugin='mic'\nsettings={devise='USB'}", "Did you mean 'device'?"),
        ("[[sinks]]\nplugin='serial:/dev/x,buad=9600'", "Did you mean 'baud'?"),
        ("[[sinks]]\nplugin='serail'", "Did you mean 'serial'?"),
        ("[[sinks]]\nplugin='serial'", "Write serial:PORT"),
        ("[[sinks]]\nplugin='terminal:x'", "takes no argument"),
        ("[[sources]]\nplugin='stdin'", "does not say its format"),
        ("[[sources]]\nplugin='rtp:70000'", "not a port"),
        ("[[sources]]\nplugin='rtp:radio.local:5004'", "IPv4 address"),
        ("[[sources]]\nplugin='rtp:5004'\nchannels=[{name='a'},{name='b'}]", "no channel 2"),
        ("[[sources]]\nplugin='mic'\nchannels=[{name='a'},{name='a'}]", "named 'a'"),
        ("[[sources]]\nplugin='mic'\nchannels=[{name='a',number=2},{name='b'}]", "same number"),
        (
            "max_quiet_s = 5",
            "cannot be set at the top. It belongs in an entry of `sources.channels`",
        ),
        ("[[sinks]]\nplugin='jsonl'\nmodel='x'", "It belongs at the top of the file"),
        ("[[sources]]\nplugin='mic'\nmax_pause_s=2", "any [table], or in an entry of `sources.ch"),
        ("[[sources]]\nplugin='mic,max_quiet_s=5'", "belongs in an entry of `sources.channels`"),
        ("[[sources]]\nplugin='mic'\nsettings={priors={}}", "'priors' is no setting of mic"),
        ("[[sinks]]\nplugin='serial:x'\nbaud=9600", "belong in `settings = { ... }`"),
        ("min_confidence = 80", "<= 1"),
        ("max_pause_s = 0", "> 0"),
        ("sources = []", "length >= 1"),
    ],
)
def test_mistakes_are_named(toml, words):
    with pytest.raises(EdgelidError, match=re.escape(words)):
        site(toml)


def test_unnamed_channels_are_named_after_their_source():
    built = site("sources = [{plugin='mic,channels=2'}, {plugin='rtp:5004'}, {plugin='rtp:5006'}]")
    assert [channel.name for channel in built.channels] == ["mic-1", "mic-2", "rtp", "rtp2"]


def test_the_example_and_the_manual_are_valid():
    assert len(Setup(read_settings(ROOT / "tools/service/site.toml", Config)).engines) == 2
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.S)
    assert examples and all(site(example).engines for example in examples)


def test_each_channel_has_its_own_languages_and_priors(rig, speech, tmp_path):
    path = tmp_path / "four.wav"
    soundfile.write(path, np.tile(speech["es"].samples[:, None], 4), speech["es"].rate_hz)
    channels = [
        {"name": "plain"},
        {"name": "english", "languages": ["en"]},
        {"name": "biased", "priors": {"en": 1e40}, "number": 4},
    ]
    running = rig().start([{"plugin": f"file:{path}", "channels": channels}])
    assert running.join() is None
    answers = {each.channel: each.decision.language for each in running.finals(3)}
    assert answers == {"plain": "es", "english": None, "biased": "en"}


def test_a_lone_channel_is_the_first_and_not_the_mix(rig, speech, tmp_path):
    sides = [np.resize(speech[language].samples, 60_000) for language in ("es", "en")]
    soundfile.write(tmp_path / "two.wav", np.stack(sides, 1) * [0.05, 1], speech["es"].rate_hz)
    running = rig().start([{"plugin": f"file:{tmp_path}/two.wav", "channels": [{"name": "tower"}]}])
    assert running.join() is None
    assert {each.decision.language for each in running.finals(1)} == {"es"}


def test_a_channel_builds_on_the_sites_settings():
    engines = site("""
        priors = { es = 3, en = 2 }
        min_confidence = 0.95
        max_pause_s = 3
        [[sources]]
        plugin = "mic"
        channels = [
            { name = "plain" },
            { name = "own", priors = { EN = 5 }, min_confidence = 0, max_pause_s = 0.5 },
        ]
    """).engines
    assert [
        (
            [engine.policy.priors[language] for language in ("es", "en")],
            engine.policy.min_confidence,
            engine.model.new_segmenter().settings.max_pause_s,
        )
        for engine in engines.values()
    ] == [([3, 2], 0.95, 3), ([3, 5], 0, 0.5)]


def test_the_confidence_and_the_pause_from_the_command_line(run_edgelid, speech, tmp_path):
    words = speech["es"].resampled(8000).samples
    samples = np.concatenate([words, np.zeros(16_000), words])
    samples += np.random.default_rng(0).normal(0, 0.003, len(samples))
    soundfile.write(tmp_path / "a.wav", samples, 8000)
    listen = ["listen", "--source", f"file:{tmp_path}/a.wav"]
    assert run_edgelid(*listen).stdout.count(" es ") == 2
    [line] = run_edgelid(*listen, "--max-pause", 4, "--min-confidence", 1).stdout.splitlines()
    assert "uncertain" in line


@pytest.mark.parametrize(
    ("site_languages", "own", "offered"),
    [(None, None, ("es", "en")), (["en"], None, ("en",)), (["en", "other"], ["es"], ("es", "en"))],
)
def test_sinks_are_told_the_sites_languages(rig, site_languages, own, offered):
    channels = [{"name": "a"}, {"name": "b", "languages": own}]
    running = rig().start([{"plugin": "radio", "channels": channels}], languages=site_languages)
    assert wait_until(lambda: running.of_type(Started))[0].languages == offered


def test_only_allowed_plugin_packages_are_imported(tmp_path, monkeypatch):
    about = tmp_path / "extra-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[edgelid]\nextra = extra_plugin\n")
    (tmp_path / "extra_plugin.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    site("allowed_plugins = []")
    assert not (tmp_path / "imported").exists()
    site("allowed_plugins = ['extra']")
    assert (tmp_path / "imported").exists()


def test_doctor_passes_a_good_site(run_edgelid, speech_files, plug_in):
    console = plug_in()
    result = run_edgelid(
        "doctor", "--source", f"file:{speech_files['es']}", "--sink", f"serial:{console.port}"
    )
    parts = re.findall(r"^ok +(.*?):", result.stdout, re.M)
    assert parts == ["config", "model", "cpu", "source file", "channel file", "sink serial"]
    assert (result.returncode, console.bytes_received) == (0, 0)


def test_doctor_counts_many_languages(run_edgelid, speech_files):
    result = run_edgelid("doctor", "--model", "world", "--source", f"file:{speech_files['es']}")
    assert "model: world, for 99 languages\n" in result.stdout


def test_doctor_names_every_fault(run_edgelid, tmp_path):
    noise = np.random.default_rng(0).normal(size=(8000, 1))
    soundfile.write(tmp_path / "a.wav", (noise * [0, 3e-4, 1]).clip(-1, 1), 8000)
    sources = ["--source", f"file:{tmp_path}/a.wav,channels=3", "--source", f"rtp:{free_port()}"]
    result = run_edgelid("doctor", *sources, "--sink", "serial:/dev/absent", "--model", "absent")
    assert result.returncode == 1
    for line in [
        "FAIL  model",
        "FAIL  channel file-1: Only digital silence",
        "warn  channel file-2: Peak -",
        "warn  channel file-3: It clips",
        "FAIL  channel rtp: No audio",
        "FAIL  sink serial",
    ]:
        assert line in result.stdout
