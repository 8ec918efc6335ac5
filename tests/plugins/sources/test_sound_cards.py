"""Choosing an input, from lists such as PortAudio's and a copy of what Linux says of its cards."""

import pytest

from edgelid import EdgelidError
from edgelid_plugins.sources import sound_cards
from edgelid_plugins.sources.sound_cards import Device, choose, inputs_among, name_of

BUILT_IN = Device("HDA Intel PCH: ALC269 Analog (hw:0,0)", 2)
USB = Device("USB PnP Device: USB Audio (hw:1,0)", 1)
SECOND_USB = Device("USB PnP Device: USB Audio (hw:2,0)", 1)
PULSE = Device("pulse", 32, is_default=True)


@pytest.fixture
def occupy(tmp_path, monkeypatch):
    monkeypatch.setattr(sound_cards, "ALSA_STATE", tmp_path)
    (tmp_path / "cards").write_text(
        " 0 [PCH            ]: HDA-Intel - HDA Intel PCH\n"
        "                      HDA Intel PCH at 0xf7f10000 irq 32\n"
        " 1 [Device         ]: USB-Audio - USB PnP Device\n"
        "                      C-Media USB PnP Device at usb-0000:00:14.0-2, full speed\n"
    )

    def write(card, stream="CAPTURE", free=0):
        (folder := tmp_path / f"card{card}" / f"pcm0{stream[0].lower()}").mkdir(parents=True)
        (folder / "info").write_text(
            f"card: {card}\ndevice: 0\nsubdevice: 0\nstream: {stream}\nid: USB Audio\n"
            f"name: USB Audio\nsubdevices_count: 1\nsubdevices_avail: {free}\n"
        )

    write(0, free=1)
    return write


@pytest.mark.parametrize("listed", [[BUILT_IN], [BUILT_IN, Device(USB.name, 0)]])
def test_a_card_in_use_is_listed_and_named_as_such(occupy, listed):
    with pytest.raises(EdgelidError, match="There is no audio input 'usb'"):
        choose("usb", listed)
    occupy(1)
    assert [(each.name, each.about) for each in inputs_among(listed)][1:] == [(USB.name, "in use")]
    for wanted in ("usb", USB.name, "an-alias", ""):
        with pytest.raises(EdgelidError, match=r"\(hw:1,0\)' is in use"):
            choose(wanted, listed)


def test_the_twin_of_a_card_in_use_is_not_taken_for_it(occupy):
    occupy(1)
    with pytest.raises(EdgelidError, match="more than one"):
        choose("USB", [BUILT_IN, SECOND_USB])
    assert choose("usb hw:2", [BUILT_IN, SECOND_USB]) == SECOND_USB


@pytest.mark.parametrize("stream", ["CAPTURE", "PLAYBACK"])
def test_a_number_that_a_card_in_use_has_shifted_is_refused(occupy, stream):
    assert name_of(1, [BUILT_IN, USB, SECOND_USB, PULSE]) == USB.name
    occupy(1, stream)
    assert name_of(2, [BUILT_IN, Device(USB.name, 0), SECOND_USB]) == SECOND_USB.name
    assert name_of(0, [BUILT_IN, SECOND_USB, PULSE]) == BUILT_IN.name
    for number in (1, 2, 3):
        with pytest.raises(EdgelidError, match="is in use, which shifts"):
            name_of(number, [BUILT_IN, SECOND_USB, PULSE])


def test_a_whole_name_and_the_default_sound_system_settle_a_tie(occupy):
    mme, wasapi = Device("Microphone (USB)", 1), Device("Microphone (USB)", 2, is_preferred=False)
    assert choose("USB", [wasapi, mme]) == mme
    assert choose("Pulse", [Device("pulse2", 1), PULSE]) == choose("", [USB, PULSE]) == PULSE
