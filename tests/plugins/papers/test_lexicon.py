import pytest

from edgelid import EdgelidError
from edgelid.api import Lexicon, Word, words_of
from tests import needs

CLEAN = "señal s e J a l\ndon't d o n t\nvía b i a\nvía v i a\n"
CMUDICT = ";;; notes\nSEÑAL  s e J a l\nDON’T  d o n t # rare\nVÍA  b i a\nVÍA(2)  v i a\n"
EXCEL = 'Word;Phones\r\nseñal;s e J a l\r\n;\r\ndon\'t;"d o n t"\r\nvía;b i a\r\nvía;v i a'
COLUMNS = "note,phones,word\n,s e J a l,señal\nnew,d o n t,don't\n,b i a,vía\n,v i a,vía"
SAVED = {
    "cmudict": CMUDICT.encode(),
    "excel": EXCEL.encode("cp1252"),
    "columns": COLUMNS.encode(),
    "title": f"Lexicon\n\n{EXCEL}".encode(),
    "mixed separators": CLEAN.replace("l s", "l\ts").replace("t d", "t,d").encode(),
    "utf-16": CLEAN.replace(" ", "\t").encode("utf-16"),
    "decomposed": CLEAN.replace("ñ", "n\u0303").encode("utf-8-sig"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "es.dict").write_bytes(content)
    lexicon = Lexicon({"es": "es.dict"}, tmp_path)
    assert lexicon.transcribe(words_of("¡Señal, don’t!", "es")) == list("seJaldont")
    assert lexicon.pronunciations(Word("vía", "es")) == [tuple("bia"), tuple("via")]


def test_missing_words_are_named_once(tmp_path):
    (tmp_path / "es.dict").write_text(CLEAN, "utf-8")
    lexicon, warnings = Lexicon({"es": "es.dict"}, tmp_path), []
    assert lexicon.transcribe(words_of("torre vía pista torre", "es")) == list("bia")
    lexicon.report_missing(warnings.append)
    [warning] = warnings
    assert "lacks: pista, torre." in warning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("uno u n o\ndos\n", "line 2: 'dos' has no phones"),
        ("\n", "lists no words"),
        ("word,phones\n,u n o", "line 2 has phones but no word"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "es.dict").write_text(content)
    with pytest.raises(EdgelidError, match=message):
        Lexicon({"es": "es.dict"}, tmp_path)


@needs.espeak
def test_espeak_pronounces_the_languages_without_a_file(tmp_path):
    (tmp_path / "es.dict").write_text(CLEAN, "utf-8")
    lexicon = Lexicon({"es": "es.dict"}, tmp_path)
    assert lexicon.transcribe(words_of("vía en:three", "es")) == [*"bia", "θ", "ɹ", "i"]


@pytest.mark.parametrize("tag", ["es", "spa", "ES-mx", "es_419"])
def test_a_tag_is_any_code_of_its_language(tag):
    assert words_of(f"{tag}:Toledo", "en") == [Word("toledo", "es", is_borrowed=True)]


@needs.espeak
def test_a_wrong_tag_is_not_blamed_on_the_installation():
    with pytest.raises(EdgelidError, match="no language called 'ing'"):
        Lexicon().transcribe(words_of("ing:Toledo", "es"))
