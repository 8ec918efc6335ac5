"""Which input a user means. PortAudio leaves out a card that is in use, so Linux is asked too."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edgelid import api

ALSA_STATE = Path("/proc/asound")
SEE_DEVICES = "Run `edgelid devices` to see the inputs."
IN_USE = "Stop the program that has it, such as a running `edgelid listen`."


@dataclass(frozen=True)
class Device:
    name: str
    channels: int
    """For input."""
    rate_hz: float = 0.0
    is_preferred: bool = True
    """Windows lists a card once for each of its sound systems, of which one is the default."""
    is_default: bool = False
    is_in_use: bool = False

    @property
    def about(self) -> str:
        if self.is_in_use:
            return "in use"
        return f"up to {self.channels} channels at {self.rate_hz:g} Hz"

    @property
    def alsa_place(self) -> tuple[int, ...]:
        """Its card's number and its own, if it is a piece of hardware under ALSA."""
        found = re.search(r"hw:(\d+),(\d+)\)$", self.name)
        return tuple(map(int, found.groups())) if found else ()


def inputs_among(listed: list[Device]) -> list[Device]:
    """With those that are in use."""
    inputs = [each for each in listed if each.channels]
    places = {each.alsa_place for each in inputs}
    return inputs + [each for each in _in_use() if each.channels and each.alsa_place not in places]


def choose(wanted: str, listed: list[Device]) -> Device:
    """By the words of its name, in order. With none, the default."""
    inputs, words = inputs_among(listed), ".*".join(map(re.escape, wanted.split()))
    found = [e for e in inputs if (re.search(words, e.name, re.I) if wanted else e.is_default)]
    found = [each for each in found if each.name.lower() == wanted.lower()] or found
    found = [each for each in found if each.is_preferred] or found
    label = f"audio input {wanted!r}" if wanted else "default audio input"
    if len(found) > 1:
        raise api.EdgelidError(f"There is more than one {label}. {SEE_DEVICES}")
    if found and found[0].is_in_use:
        raise api.EdgelidError(f"The audio input {found[0].name!r} is in use. {IN_USE}")
    if found:
        return found[0]
    # A name from asound.conf, like the default, vanishes with the card behind it.
    if busy := next((each.name for each in inputs if each.is_in_use), None):
        raise api.EdgelidError(f"There is no free {label}; {busy!r} is in use. {SEE_DEVICES}")
    raise api.EdgelidError(f"There is no {label}. {SEE_DEVICES}")


def name_of(number: int, listed: list[Device]) -> str:
    """PortAudio's numbers hold only while it has left out no card before them."""
    places = [each.alsa_place for each in listed]
    for busy in _in_use():
        earlier = sum(() < place < busy.alsa_place for place in places)
        if busy.alsa_place not in places and number >= earlier:
            raise api.EdgelidError(
                f"{busy.name!r} is in use, which shifts the audio inputs' numbers. "
                f"Write a name in place of {number}. {SEE_DEVICES}"
            )
    if number >= len(listed) or not listed[number].channels:
        raise api.EdgelidError(f"There is no audio input {number}. {SEE_DEVICES}")
    return listed[number].name


def _in_use() -> list[Device]:
    """Inputs and outputs, named as PortAudio would."""
    devices = []
    for path in sorted(ALSA_STATE.glob("card[0-9]*/pcm*/info")):
        with suppress(OSError, KeyError):  # it has just been unplugged
            info = _pairs(r"^(\w+): (.*)", path)
            if info["subdevices_avail"] == "0":
                card = _pairs(r"^ *(\d+) \[.*\]: .*? - (.*)", ALSA_STATE / "cards")[info["card"]]
                name = f"{card}: {info['name']} (hw:{info['card']},{info['device']})"
                devices.append(Device(name, int(info["stream"] == "CAPTURE"), is_in_use=True))
    return devices


def _pairs(pattern: str, path: Path) -> dict[str, str]:
    return dict(re.findall(pattern, path.read_text("utf-8", "replace"), re.M))
