import json
from pathlib import Path

import pytest

from edgelid import EdgelidError
from edgelid.host import PluginHost

GOOD = """
from edgelid import api
EDGELID_API_VERSION = 1

class Bell(api.Sink):
    "Rings."
    class Settings(api.Settings):
        times: int = 2
    def send(self, event): ...

@api.hookimpl
def edgelid_sinks():
    return {"bell": Bell}
"""


def test_plugins_lists_kind_package_version_and_settings(install, run_edgelid):
    install("chimes", GOOD)
    assert (
        "sink bell (chimes 1.2)\n    Rings.\n    times: int = 2\n" in run_edgelid("plugins").stdout
    )
    listed = [json.loads(line) for line in run_edgelid("plugins", "--json").stdout.splitlines()]
    assert len({plugin["kind"] for plugin in listed if plugin["package"] == "edgelid"}) == 7


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("from edgelid import api", "import absent_module", "absent_module"),
        ("from edgelid import api", "raise SystemExit('no licence')", "no licence"),
        ("VERSION = 1", "VERSION = 99", "EDGELID_API_VERSION is 99"),
        ("edgelid_sinks", "edgelid_snks", "edgelid_snks. Did you mean 'edgelid_sinks'"),
        ("@api.hookimpl", "def edgelid_sources(): ...\n@api.hookimpl", "sources is not marked"),
        ('return {"bell": Bell}', "return [Bell]", "must return a dict"),
        ('return {"bell": Bell}', "pass", "must return a dict"),
        ("Settings(api.Settings)", "Settings", "must subclass api.Settings"),
        ("times: int", "times: 'Count'", "Count"),
        ("@api.hookimpl", "", "hookimpl"),
        ('return {"bell": Bell}', "return 1 / 0", "ZeroDivisionError"),
        ("api.Sink", "api.Scorer", "subclass of Sink"),
        ("def send", "def sned", "lacks send"),
    ],
)
def test_a_broken_package_is_named_and_stops_nothing(
    install, run_edgelid, speech_files, right, wrong, cause
):
    install("chimes", GOOD.replace(right, wrong))
    with pytest.raises(EdgelidError, match=f"chimes did not load: .*{cause}"):
        PluginHost().find("sink", "bell")
    assert cause in run_edgelid("plugins").stdout
    assert run_edgelid("identify", speech_files["es"]).returncode == 0


def test_a_name_clash_names_both_packages_and_can_be_settled(install):
    install("chimes", GOOD)
    install("gongs", GOOD)
    with pytest.raises(EdgelidError, match=r"(chimes|gongs)/bell or (chimes|gongs)/bell"):
        PluginHost().find("sink", "bell")
    assert PluginHost().find("sink", "Gongs/bell").package == "gongs"


def test_a_package_cannot_take_a_built_in_name(install):
    install("chimes", GOOD.replace('"bell"', '"serial"'))
    assert PluginHost().find("sink", "serial").package == "edgelid"


def test_only_allowed_packages_are_imported(install, tmp_path):
    install("chimes", GOOD)
    install("gongs", f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    host = PluginHost(allowed_packages=["Chimes"])
    assert host.find("sink", "bell").package == "chimes"
    assert "allowed" in host.failures["gongs"]
    assert not (tmp_path / "imported").exists()


def test_settings_are_checked(install):
    install("chimes", GOOD)
    assert PluginHost().build("sink", "bell", {"times": "3"}).settings.times == 3
    with pytest.raises(EdgelidError, match="Did you mean 'times'"):
        PluginHost().build("sink", "bell", {"time": 3})
    with pytest.raises(EdgelidError, match=r"Expected `int`.*times"):
        PluginHost().build("sink", "bell", {"times": "often"})


def test_a_setting_may_be_a_path(install):
    install("chimes", "from pathlib import Path" + GOOD.replace("times: int = 2", "tune: Path"))
    assert PluginHost().build("sink", "bell", {"tune": "a.wav"}).settings.tune == Path("a.wav")
    with pytest.raises(EdgelidError, match="tune"):
        PluginHost().build("sink", "bell", {"tune": 3})
