import json

import numpy as np
import soundfile


def test_a_file_delivers_every_final_before_listen_exits(run_edgelid, speech, plug_in, tmp_path):
    rate_hz = speech["es"].rate_hz
    pause = np.zeros(2 * rate_hz)
    exchange = [speech["es"].samples, pause, speech["en"].samples, pause, speech["es"].samples]
    soundfile.write(recording := tmp_path / "tower.wav", np.concatenate(exchange), rate_hz)
    console = plug_in(reading=False)

    sinks = ["--sink", f"serial:{console.port},baud=9600", "--sink", "jsonl:-"]
    result = run_edgelid("listen", "--source", f"file:{recording}", *sinks)
    assert result.returncode == 0, result.stderr

    def finals(records):
        keys = ("transmission", "channel", "status", "language")
        return [[record[key] for key in keys] for record in records if record.get("final")]

    logged = finals(map(json.loads, result.stdout.splitlines()))
    assert len(logged) == 3
    console.start_reading()
    console.wait_until(lambda: finals(console.messages) == logged)


def test_a_missing_port_gets_one_line_with_cause_and_remedy(run_edgelid, speech_files, tmp_path):
    source, sink = f"file:{speech_files['es']}", f"serial:{tmp_path / 'ttyUSB9'}"
    result = run_edgelid("listen", "--source", source, "--sink", sink)
    [line] = result.stderr.splitlines()
    assert "ttyUSB9: it does not exist. Plug the adapter in." in line
    assert result.returncode == 1
