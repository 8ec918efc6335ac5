import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid import EdgelidError
from edgelid.text.files import read_text

WORDS = ["pista", "señal", "días", "Málaga", "¿listo?", "françois", "runway", "32", "\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=30))
def test_text_comes_back_as_it_was_typed(tmp_path_factory, encoding, words):
    path = tmp_path_factory.mktemp("text") / "words.txt"
    path.write_bytes(" ".join(words).encode(encoding))
    assert read_text(path) == " ".join(words)


def test_one_windows_word_is_not_taken_for_utf_16(tmp_path):
    (tmp_path / "words.txt").write_bytes("Coruña".encode("cp1252"))
    assert read_text(tmp_path / "words.txt") == "Coruña"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(EdgelidError, match=r"Cannot read .*absent"):
        read_text(tmp_path / "absent.txt")
