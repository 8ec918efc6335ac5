import unicodedata

import pytest

from edgelid import EdgelidError
from edgelid.corpus.manifest import Clip, read_clips

CLEAN = """path,language,speaker,text
clips/a.wav,es,José,"Iberia 3421, buenos días"
clips/b 2.wav,en,Ann,cleared to land
clips/señal.wav,fr,,
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


def separated(separator):
    return CLEAN.replace(", ", "~").replace(",", separator).replace("~", ", ")


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "spaces after commas": separated(", "),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "backslashes": CLEAN.replace("/", "\\"),
    "header case": HEADER.upper() + "".join(ROWS),
    "other column names": CLEAN.replace("path,language", "File,Lang"),
    "title and separator hint": "sep=,\nTower clips\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n \n"),
    "repeated header": HEADER + ROWS[0] + HEADER + "".join(ROWS[1:]),
    "comment and code fence": f"```csv\n{HEADER}# checked on Monday\n{''.join(ROWS)}```\n",
    "line break in a cell": CLEAN.replace("3421, ", "3421,\n"),
    "padding NULs": CLEAN.replace(".wav", ".wav\0"),
    "typed codes": CLEAN.replace(",es,", ",ES-mx,").replace(",en,", ",eng,"),
    "comma in a column name": separated(";").replace("text", "text;notes, if any"),
}


def read(folder, text, encoding="utf-8"):
    (folder / "clips.csv").write_bytes(text.encode(encoding))
    return read_clips(folder / "clips.csv")


def expected(folder):
    return [
        Clip(folder / "clips/a.wav", "es", "José", "Iberia 3421, buenos días"),
        Clip(folder / "clips/b 2.wav", "en", "Ann", "cleared to land"),
        Clip(folder / "clips/señal.wav", "fr"),
    ]


@pytest.mark.parametrize("form", SAVED_AS)
def test_any_way_of_saving_gives_the_same_clips(tmp_path, form):
    assert read(tmp_path, SAVED_AS[form]) == expected(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_any_encoding_gives_the_same_clips(tmp_path, encoding):
    assert read(tmp_path, CLEAN, encoding) == expected(tmp_path)


def test_stray_quotation_marks_swallow_no_rows(tmp_path):
    rows = ['a.wav\ten\t"Hello', "b.wav\ten\tplain", 'c.wav\ten\tbye"']
    clips = read(tmp_path, "\n".join(["path\tlanguage\ttext", *rows]))
    assert [clip.path.name for clip in clips] == ["a.wav", "b.wav", "c.wav"]


def test_a_line_break_may_come_before_the_path(tmp_path):
    [clip] = read(tmp_path, 'text,path,language\n"one\ntwo",a.wav,es\n')
    assert clip == Clip(tmp_path / "a.wav", "es", text="one two")


def test_an_accent_is_found_however_the_file_system_stores_it(tmp_path):
    (tmp_path / unicodedata.normalize("NFD", "señal.wav")).touch()
    assert read(tmp_path, "path,language\nseñal.wav,es")[0].path.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        (HEADER, "lists no clips"),
        (CLEAN + "d.wav,,,\n", "line 5 lacks a path or a language"),
        (CLEAN + "d.wav,Klingon,,\n", "line 5: 'Klingon' is not a language code"),
        (CLEAN + "x" * 200_000, "is not a manifest"),
    ],
    ids=["empty", "header only", "no language", "unknown language", "huge cell"],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(EdgelidError, match=cause):
        read(tmp_path, text)


def test_a_folder_holds_a_folder_per_language(tmp_path):
    for name in ("ES/monday/a.WAV", "eng/b.mp3", "eng/notes.txt", ".Trash/c.wav", "noise/d.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {clip.path.name: clip.language for clip in read_clips(tmp_path)}
    assert found == {"a.WAV": "es", "b.mp3": "en", "d.wav": "no_speech"}


def test_a_folder_called_old_is_not_taken_for_the_language_with_that_code(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "a.wav").touch()
    with pytest.raises(EdgelidError, match="not named after a language"):
        read_clips(tmp_path)
