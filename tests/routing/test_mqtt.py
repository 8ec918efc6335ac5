import re
import signal
import socket
import subprocess
import threading
from contextlib import closing, suppress

import pytest

from edgelid import api
from edgelid.host import PluginHost
from edgelid.live.config import EndpointConfig
from edgelid_plugins.sinks.mqtt import broker as connection
from tests import needs
from tests.bridge.console import report
from tests.live.rig import wait_until
from tests.routing.mosquitto import needs_mosquitto

pytestmark = needs_mosquitto

PASSWORD = "contraseña 1.x"
FINALS = "box/channels/radio/final"


def spec(broker):
    return f"mqtt:127.0.0.1:{broker.port},topic=box"


def build(address, **settings):
    return closing(
        PluginHost([]).build("sink", "mqtt", {"broker": address, "topic": "box"} | settings)
    )


def test_decisions_faults_and_health_go_by_channel(broker, rig, speech):
    watcher = broker.start().subscribe()
    sources = [{"plugin": "radio", "channels": [{"name": "twr/1 +#ñ"}]}]
    running, topic = rig().start(sources, [spec(broker)]), "box/channels/twr%2F1 %2B%23ñ"
    watcher.on("box/status")
    running.transmit(speech["es"].resampled(8000).samples, end=False)
    assert watcher.records(f"{topic}/provisional")[0]["final"] is False
    assert "Deaf" in watcher.records(f"{topic}/fault")[0]["message"]
    assert watcher.on(f"{topic}/final")[0].qos == 1
    wait_until(lambda: watcher.records("box/health")[-1]["faults"])

    later = broker.subscribe()
    assert later.records(f"{topic}/final")[0]["language"] == "es"
    assert later.records(f"{topic}/health")[0]["state"] == "deaf"
    assert 0 < later.on(f"{topic}/health")[0].properties.MessageExpiryInterval <= 30
    assert later.on("box/status")[0].payload == b"online"
    assert running.stop() is None
    assert later.on("box/status", 2)[1].payload == b"offline"
    assert later.records(f"{topic}/health")[-1]["state"] == "offline"


def test_a_box_that_dies_leaves_its_will(broker, listen):
    watcher = broker.start().subscribe()
    command = listen("--source", "stdin:s16le", "--sink", spec(broker), stdin=subprocess.PIPE)
    watcher.on("box/status")
    command.process.kill()
    assert [message.payload for message in watcher.on("box/status", 2)] == [b"online", b"offline"]
    assert broker.subscribe().on("box/status")[0].payload == b"offline"


def test_finals_outwait_a_broker_that_is_absent_or_dies(broker, rig, word, plug_in):
    console = plug_in()
    running = rig().start(sinks=[spec(broker), f"serial:{console.port}"])
    assert "Connection refused" in running.fault("sink mqtt").message
    running.transmit(word)
    console.wait_for("decision")
    [first] = broker.start().subscribe().records(FINALS)
    assert (first["transmission"], first["late"]) == (1, True)
    running.fault("sink mqtt", cleared=True)
    broker.close()
    assert broker.start().subscribe().records(FINALS)[0]["transmission"] == 1  # retained again
    assert running.stop() is None


def test_a_frozen_broker_is_a_fault_that_heals(broker, rig, word, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_S", 0.5)
    watcher = broker.start().subscribe()
    running = rig().start(sinks=[spec(broker)])
    watcher.on("box/health")
    broker.process.send_signal(signal.SIGSTOP)
    running.transmit(word)
    running.transmit(word)
    running.finals(2)
    assert "no answer" in running.fault("sink mqtt").message
    broker.process.send_signal(signal.SIGCONT)
    wait_until(lambda: {each["transmission"] for each in watcher.records(FINALS)} == {1, 2})
    running.fault("sink mqtt", cleared=True)
    assert running.stop() is None and watcher.on("box/status")


@pytest.mark.parametrize(
    "nonsense", [b"", b"HTTP/1.1 400 Bad\r\n\r\n", b"\x20\x03\0\x05\0", b"\x20\xff\xff\xff\xff\xff"]
)
def test_nonsense_is_a_fault_in_words(nonsense):
    def answer():
        with suppress(OSError), listener.accept()[0] as peer:
            peer.recv(1000)
            peer.sendall(nonsense)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        with (
            build(f"127.0.0.1:{listener.getsockname()[1]}") as sink,
            pytest.raises(api.EdgelidError, match="does not speak MQTT"),
        ):
            sink.open()


@pytest.fixture
def secured(broker):
    """Settings that let in a user who may write only below `box`."""
    key, cert, users, acl, secret = (broker.folder / name for name in "kcuas")
    curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
    name = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *curve, *name, "-out", cert], check=True)
    subprocess.run(["mosquitto_passwd", "-b", "-c", users, "tower", PASSWORD], check=True)
    acl.write_text("user tower\ntopic write box/#\n")
    secret.write_text(f"{PASSWORD}\r\n", "utf-8-sig")
    tls = [f"certfile {cert}", f"keyfile {key}", f"cafile {cert}", "require_certificate true"]
    broker.start(*tls, f"password_file {users}", f"acl_file {acl}")
    files = {"password_file": secret, "ca_file": cert, "cert_file": cert, "key_file": key}
    return {"username": "tower"} | {setting: str(path) for setting, path in files.items()}


@needs.program("openssl")
def test_tls_and_a_password_from_a_file(broker, secured):
    def publish(host="127.0.0.1", **changes):
        with build(f"mqtts://{host}:{broker.port}", **secured | changes) as sink:
            sink.open()
            sink.send(report(1, "radio"))

    publish()
    assert broker.subscribe().records(FINALS)[0]["transmission"] == 1
    (wrong := broker.folder / "wrong").write_text(PASSWORD + "x")
    for changes, words in [
        ({"ca_file": None}, "is not trusted"),
        ({"host": "localhost"}, "is not trusted"),
        ({"ca_file": str(wrong)}, "Cannot load the certificates"),
        ({"password_file": str(wrong)}, "refused the login"),
        ({"password_file": PASSWORD}, "Cannot read the password_file"),
        ({"topic": "elsewhere"}, "refused elsewhere/channels/radio/final: Not authorized"),
    ]:
        with pytest.raises(api.EdgelidError, match=words) as raised:
            publish(**changes)
        assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("mqtt:mqtt://tower:hunter2@localhost", "username and password_file"),
        ("mqtt:localhost,password=hunter2", "Did you mean 'password_file'"),
        ("mqtt:localhost,password=hunter2.x", "username and password_file"),
        ("mqtt:broker.example,username=a,password_file=b", "in the clear"),
        ("mqtt:localhost,password_file=b", "needs a username"),
        ("mqtt:localhost,ca_file=b", "Write mqtts://localhost"),
        ("mqtt:localhost,topic=a/#", "Leave out +, #"),
        ("mqtt:http://localhost", "Write HOST:PORT"),
    ],
)
def test_mistakes_are_named_without_the_password(typed, words):
    with pytest.raises(api.EdgelidError, match=re.escape(words)) as raised:
        EndpointConfig(typed).build("sink", PluginHost([]))
    assert "hunter2" not in str(raised.value)
