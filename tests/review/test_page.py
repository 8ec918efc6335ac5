"""The page in Chromium, opened from its folder."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edgelid.corpus.labels import Labels
from edgelid.corpus.manifest import read_clips
from edgelid.engine.file_job import FileJob
from edgelid.engine.policy import Policy
from edgelid.review.folder import ReviewFolder
from edgelid.review.page_data import page_data
from edgelid.review.recording import Cut, Recording
from tests import needs

pytestmark = [needs.program("chromium"), needs.module("playwright", "playwright")]

CURRENT = "[aria-current]"


@pytest.fixture(scope="module")
def browser():
    from tools.chromium import chromium

    with chromium() as started:
        yield started


@pytest.fixture
def open_page(browser):
    """Whatever a test does, the page must raise nothing and ask for nothing but files."""
    context, faults = browser.new_context(offline=True), []

    def opened(folder, script=""):
        page = context.new_page()
        page.add_init_script(script)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent))
        page.goto((folder / "index.html").as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def reviewed(run_edgelid, recording, tmp_path_factory):
    out = tmp_path_factory.mktemp("review")
    assert run_edgelid("review", recording, "--out", out).returncode == 0
    return out


@pytest.fixture
def invented(engine, recording, tmp_path):
    """Writes a page on transmissions of 2 s each, from their probabilities."""

    def write(probabilities, languages=("es", "en")):
        folder, policy = ReviewFolder(tmp_path / "page"), Policy(0.8, {}, {*languages, "other"})
        cuts = [
            Cut(f"{n:x}", policy.decide(each, 3 * n, 3 * n + 2, True), "19")
            for n, each in enumerate(probabilities)
        ]
        folder.write_audio("0", recording.read_bytes())
        recordings = [Recording(recording, 3 * len(cuts), cuts)]
        data = page_data(recordings, FileJob(engine), "invented", folder)
        return folder.write_page(data | {"languages": list(languages)}).parent

    return write


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def exported(page, folder):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(folder / "labels.csv")
    return read_clips(folder / "labels.csv")


def test_a_key_labels_one_and_plays_the_next(open_page, reviewed, recording):
    page = open_page(reviewed)
    page.select_option("#order", "time")
    assert texts(page, "#list bdi") == [recording.name] * 4
    press(page, "1")
    page.wait_for_selector(f"{CURRENT} rect[width]:not([width='0%'])", state="attached")
    played = Path(page.evaluate("$('audio').currentSrc")).name
    assert played == page.evaluate("transmissions[1].id") + ".wav"
    assert soundfile.info(reviewed / "audio" / played).duration == pytest.approx(
        float(page.inner_text(f"{CURRENT} .length").split()[0]), abs=0.1
    )
    press(page, "Enter", "o", "n")
    assert texts(page, "#list .label") == ["Spanish", "English", "Other language", "No speech"]
    press(page, "u", "ArrowUp", "Backspace")
    assert texts(page, "#list .label") == ["Spanish", "English", "", ""]


def test_a_held_key_labels_only_one(open_page, reviewed):
    page = open_page(reviewed)
    for _ in range(3):
        page.keyboard.down("1")
    assert page.inner_text("#progress") == "1 of 4 labelled"


def test_labels_and_keys_survive_a_reload_and_reach_another_tab(open_page, reviewed):
    page, second = open_page(reviewed), open_page(reviewed)
    for name in ("portug", "fr"):
        press(page, "l", *name, "Enter")
    page.reload()
    assert texts(page, "#list .label") == ["Portuguese", "French", "", ""]
    press(page, "4")
    second.wait_for_selector("#progress:text('3 of 4')")
    assert texts(second, "#list .label") == ["Portuguese", "French", "French", ""]


def test_the_export_holds_a_models_labels_only_if_asked(open_page, reviewed, recording, tmp_path):
    page = open_page(reviewed)
    assert page.is_disabled("#export")
    page.select_option("#order", "time")
    press(page, "o", "n")
    own = exported(page, tmp_path)
    assert [(clip.path, clip.language, clip.labelled_by) for clip in own] == [
        (recording, "other", "person"),
        (recording, "no_speech", "person"),
    ]
    assert 1 < own[0].start_s < own[0].end_s < own[1].start_s
    page.check("#with-model")
    more = exported(page, tmp_path)
    assert more[:2] == own
    assert [(c.language, c.labelled_by) for c in more[2:]] == [("es", "model"), ("en", "model")]
    press(page, "Enter")  # is the list's, though the button was just clicked
    assert page.inner_text("#progress") == "3 of 4 labelled"


def test_one_channels_labels_lead_to_that_channels_audio(
    open_page, run_edgelid, engine, speech, tmp_path
):
    length = min(len(audio.samples) for audio in speech.values())
    both = np.stack([speech[language].samples[:length] for language in ("es", "en")], axis=1)
    soundfile.write(tmp_path / "two.wav", both, speech["es"].rate_hz)
    run_edgelid("review", tmp_path / "two.wav", "--channel", 2, "--out", tmp_path / "page")
    page = open_page(tmp_path / "page")
    press(page, "Enter")
    [clip] = exported(page, tmp_path)
    assert clip.language == engine.identify_blocks(clip.blocks()).language == "en"


def test_doubtful_ones_come_first_and_never_go_out_as_the_models(open_page, invented, tmp_path):
    answers = [
        {"es": 0.9, "en": 0.1},
        {},
        {"es": 0.3, "en": 0.7},
        {"other": 1},
        {"es": 0.5, "en": 0.4, "other": 0.1},
    ]
    page = open_page(invented(answers))
    assert texts(page, "#list .guess") == [
        "Uncertain Spanish 50%",
        "Uncertain English 70%",
        "Spanish 90%",
        "Other language 99%",
        "No speech",
    ]
    assert texts(page, "#shares b") == ["25%", "25%", "50%", ""]
    press(page, "1")
    assert texts(page, "#shares li")[0] == "Spanish 50% (2)"
    page.check("#with-model")
    assert [clip.language for clip in exported(page, tmp_path)] == [
        "es",
        "no_speech",
        "other",
        "es",
    ]
    page.select_option("#filter", "uncertain")
    assert texts(page, "#list .guess") == ["Uncertain English 70%"]


def test_a_long_list_draws_only_what_is_in_sight_and_the_timeline_leads_into_it(
    open_page, invented
):
    page = open_page(invented([{"es": 1}] * 2500 + [{"en": 1}] * 2500))
    assert page.locator("#list .row").count() < 50
    box = page.locator("#timeline").bounding_box()
    page.mouse.click(box["x"] + 0.75 * box["width"], box["y"] + 5)
    assert page.inner_text(f"{CURRENT} .guess") == "English 99%"
    assert page.inner_text(f"{CURRENT} time").startswith("3:07:")
    page.eval_on_selector("#list", "list => list.scrollTop = list.scrollHeight")
    page.wait_for_selector("#list time:text('4:09:57')")


def test_of_many_languages_the_most_heard_get_keys_and_all_can_be_named(open_page, invented):
    codes = ["de", "en", "es", "fr", "haw", "it", "ja", "nl", "pt", "ru", "tr", "zh"]
    heard = [{code: 1} for count, code in enumerate(codes[:10], 1) for _ in range(count)]
    heard += [{"ru": 0.4, "pt": 0.6}] * 5
    page = open_page(invented(heard, codes))
    assert texts(page, "#label-keys button")[:2] == ["1Portuguese", "2Russian"]
    assert texts(page, "#shares li")[-2:] == ["4 more languages 17% (10)", "Uncertain 8% (5)"]
    press(page, "l", *"klingon", "Enter")
    assert page.is_visible("#chooser") and page.is_disabled("#export")
    page.fill("#chooser input", "Chinese")
    press(page, "Enter")
    assert "7Chinese" in texts(page, "#label-keys button")
    offered = page.evaluate("keys.known")
    assert len(offered) > 100 and [code for code in offered if not Labels(()).is_label(code)] == []


def test_missing_audio_and_refused_storage_are_said(open_page, reviewed, tmp_path):
    shutil.copytree(reviewed, tmp_path / "copy", ignore=shutil.ignore_patterns("audio"))
    page = open_page(tmp_path / "copy")
    press(page, "Space")
    page.wait_for_selector("#warning:text('Copy the whole folder')")

    page = open_page(reviewed, "Storage.prototype.setItem = () => { throw new Error('full') }")
    press(page, "1")
    assert "Export them" in page.inner_text("#warning") and page.is_enabled("#export")
