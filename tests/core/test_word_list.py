import pytest

from edgelid import EdgelidError
from edgelid.corpus.word_list import MAX_WORDS, read_words


@pytest.mark.parametrize(
    "text",
    [
        "air europa\nlogroño\n",
        "# Airlines\r\nAir\u00a0Europa \r\n\r\nLOGROÑO # a waypoint\r\nair europa",
        '"Air Europa";Logroño;;',
        "sep=;\nAir Europa, Logroño;air europa\nlogroño",
    ],
)
def test_lists_as_people_write_them(tmp_path, text):
    (tmp_path / "words.txt").write_bytes(text.encode("cp1252"))
    assert read_words(tmp_path / "words.txt") == ["air europa", "logroño"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing yet", "lists 0 words"),
        ("\n".join(map(str, range(MAX_WORDS + 1))), f"lists {MAX_WORDS + 1} words"),
        ("sotuk " * 20, "one name a line"),
    ],
    ids=["none", "too many", "one long line"],
)
def test_a_list_that_cannot_be_used_is_refused(tmp_path, text, cause):
    (tmp_path / "words.txt").write_text(text)
    with pytest.raises(EdgelidError, match=cause):
        read_words(tmp_path / "words.txt")
