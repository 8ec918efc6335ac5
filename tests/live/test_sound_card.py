"""Through real PortAudio."""

import os
import signal
from contextlib import closing

import numpy as np
import pytest
import soundfile

from edgelid import EdgelidError
from edgelid.host import PluginHost
from edgelid_plugins.sources.mic import MicSource
from tests import needs
from tests.live.rig import wait_until

pytestmark = [needs.portaudio, needs.program("pulseaudio")]


@pytest.fixture
def stereo_file(tmp_path, speech):
    """Spanish on the left and English on the right."""
    length = max(len(audio.samples) for audio in speech.values())
    sides = [np.pad(a.samples, (0, length - len(a.samples))) for a in speech.values()]
    soundfile.write(tmp_path / "stereo.wav", np.stack(sides, axis=1), speech["es"].rate_hz)
    return tmp_path / "stereo.wav"


def test_speech_into_the_microphone_comes_out_of_the_serial_port(
    sound_card, plug_in, listen, speech_files
):
    sound_card.plug_in()
    console = plug_in()
    command = listen("--source", "mic:pulse", "--sink", f"serial:{console.port}")
    console.wait_for("hello")
    sound_card.play(speech_files["es"])
    console.wait_until(lambda: any(each["final"] for each in console.of_type("decision")))
    assert command.finish()[0] == 0
    *provisionals, final = console.of_type("decision")
    assert (final["status"], final["language"], final["channel"]) == ("identified", "es", "mic")
    assert provisionals and not any(each["final"] for each in provisionals)


def test_a_card_that_is_absent_then_unplugged_is_waited_for(sound_card, rig, word, stereo_file):
    card = {"plugin": "mic:pulse", "channels": [{"name": "left"}, {"name": "right"}]}
    running = rig().start([card, "radio"])
    assert "no audio input 'pulse'" in running.fault("source mic").message
    sound_card.plug_in()
    running.fault("source mic", cleared=True)

    running.events.clear()
    sound_card.unplug()
    running.fault("source mic")
    running.transmit(word)
    assert running.finals(1)[0].channel == "radio"
    assert [health.state for health in running.heartbeat().channels[:2]] == ["deaf", "deaf"]

    sound_card.plug_in()
    running.fault("source mic", cleared=True)
    sound_card.play(stereo_file)
    heard = {report.channel: report.decision.language for report in running.finals(3)[1:]}
    assert heard == {"left": "es", "right": "en"}


def test_a_frozen_or_muted_card_is_deaf_not_quiet(sound_card, rig):
    sound_card.plug_in()
    running = rig().start([{"plugin": "mic:pulse", "channels": [{"name": "a", "max_flat_s": 0.3}]}])
    assert running.fault("channel a").message.startswith("Deaf")
    wait_until(lambda: "digital silence" in running.fault("channel a").message)
    assert running.heartbeat().channels[0].state == "deaf"
    os.kill(sound_card.server.pid, signal.SIGSTOP)
    assert "does not answer" in running.fault("source mic").message
    sound_card.unplug()


def test_an_overflow_is_reported_and_capture_goes_on(sound_card):
    sound_card.plug_in()
    with closing(PluginHost([]).build("source", "mic", {"device": "pulse", "channels": 8})) as mic:
        mic.open()
        chunks = filter(None, mic.chunks())
        next(chunks)
        # Reading far slower than the card records, the pipe and then the card must run over.
        assert wait_until(lambda: next(chunks).loss, every_s=0.05) == "input overflow"
        wait_until(lambda: not any(next(chunks).loss for _ in range(200)))


def test_devices_lists_the_input_and_a_wrong_name_gets_one_line(sound_card, run_edgelid):
    sound_card.plug_in()
    assert "--source mic:pulse" in run_edgelid("devices").stdout
    result = run_edgelid("listen", "--source", "mic:no-such-card")
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert "'no-such-card'" in line and "edgelid devices" in line


def test_a_number_keeps_to_its_input_when_the_list_shifts(
    sound_card, tmp_path, monkeypatch, cleanup
):
    sound_card.plug_in()
    monkeypatch.setenv("HOME", str(tmp_path))
    one, two = (f"pcm.{name} {{ type pulse }}\n" for name in ("one", "two"))
    (tmp_path / ".asoundrc").write_text(one + two)
    number = list(MicSource.devices()).index("one")
    mic = PluginHost([]).build("source", "mic", {"device": number})
    cleanup(mic.close)
    mic.open()
    mic.close()
    (tmp_path / ".asoundrc").write_text(two)
    assert list(MicSource.devices()).index("two") == number
    with pytest.raises(EdgelidError, match="audio input 'one'"):
        mic.open()
