import unicodedata

import numpy as np
import pytest
import soundfile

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
    "remarks": f'{HEADER}# checked, ana\n# old.wav,es\n"# by Ann, es",,\n{"".join(ROWS)}',
    "a title that names columns": "Each file, by language\n" + separated(";"),
    "commas in a column between": "path\ta, b, c\tlanguage\tspeaker\ttext\n"
    + "".join(row.replace("\t", "\t\t", 1) for row in separated("\t").splitlines(True)[1:]),
    "quoted headings": '"path";"language";"speaker";"text"\n' + separated(";").partition("\n")[2],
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
        (CLEAN + "x" * 200_000, "line 5 is not a table's row"),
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


@pytest.mark.parametrize("label", ["old", "ing", "unk", "nan", "twr", "NA", "mul", "qaa"])
def test_a_label_that_only_happens_to_be_a_code_is_refused(tmp_path, label):
    (tmp_path / label).mkdir()
    (tmp_path / label / "a.wav").touch()
    with pytest.raises(EdgelidError, match=f"'{label}' is not a"):
        read_clips(tmp_path)
    with pytest.raises(EdgelidError, match=f"line 2: '{label}' is not a"):
        read(tmp_path, f"path,language\na.wav,{label}")


def test_a_rare_language_needs_its_country_or_a_model_that_knows_it(tmp_path):
    clips = read(tmp_path, "path,language\na,nan-TW\nb,haw\nc,yue\nd,jw\ne,tl\nf,no\ng,nn")
    assert [clip.language for clip in clips] == ["nan", "haw", "yue", "jv", "fil", "no", "nn"]
    (tmp_path / "rare.csv").write_text("path,language\na.wav,guc")
    assert read_clips(tmp_path / "rare.csv", ["guc"])[0].language == "guc"


def test_every_label_in_the_corpus_is_good(shared):
    assert len({clip.language for clip in read_clips(shared / "speech/train-other.tsv")}) > 100


def test_a_name_may_start_as_a_remark_or_a_formula_does(tmp_path):
    (tmp_path / "#1.wav").touch()
    clips = read(tmp_path, "path,language\n#1.wav,es\n'=2.wav,en\n'3.wav,en")
    assert [clip.path.name for clip in clips] == ["#1.wav", "=2.wav", "'3.wav"]


@pytest.mark.parametrize(
    ("start", "end", "span_s"),
    [
        ("", "", (0, None)),
        ("1.5", "", (1.5, None)),
        ("1,5", "12,345", (1.5, 12.345)),
        ("1,234.5", "1.234,75", (1234.5, 1234.75)),
        ("1:23.5", "1:00:00", (83.5, 3600)),
        ("2 s", "1E+01", (2, 10)),
    ],
)
def test_times_as_people_write_them(tmp_path, start, end, span_s):
    text = f"path;language;Start (s);END_S;Labeled by\na.wav;es;{start};{end};Person"
    assert read(tmp_path, text) == [Clip(tmp_path / "a.wav", "es", "", "", *span_s, "person")]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ("4,2", "not after its start"),
        ("-1,2", "not a time"),
        ("nan,inf", "not a time"),
        ("12:30,", "not a time"),
        ('"1,234",', "either 1.234 s or 1234 s"),
    ],
)
def test_a_span_that_makes_no_sense_is_refused(tmp_path, times, cause):
    with pytest.raises(EdgelidError, match=f"line 2: .*{cause}"):
        read(tmp_path, f"path,language,start_s,end_s\na.wav,es,{times}")


def test_two_spans_of_one_file_are_judged_apart(tmp_path, speech, engine):
    spanish, english = speech["es"], speech["en"]
    soundfile.write(tmp_path / "a.flac", np.append(spanish.samples, english.samples), 16_000)
    rows = f"a.flac,es,,{spanish.duration_s}\na.flac,en,{spanish.duration_s},"
    clips = read(tmp_path, f"path,language,start_s,end_s\n{rows}")
    assert [engine.identify_blocks(clip.blocks()).language for clip in clips] == ["es", "en"]
