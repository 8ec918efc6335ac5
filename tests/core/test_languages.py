import pytest

from edgelid import EdgelidError
from edgelid.languages import language_code

TYPED = {
    "es": ["es", "ES", " es\u00a0", "es-MX", "es_419", "spa", "es_ES.UTF-8"],
    "fr": ["fra", "fre"],
    "other": ["Other", "others", "other_language"],
    "no_speech": ["no_speech", "No speech", "noise", "zxx"],
}


@pytest.mark.parametrize(("code", "typed"), [(c, t) for c, forms in TYPED.items() for t in forms])
def test_codes_as_people_type_them(code, typed):
    assert language_code(typed) == code


@pytest.mark.parametrize("typed", ["", "Spanish", "español", "es/en", "es en", "und", "x-tower"])
def test_anything_else_is_refused_with_examples(typed):
    with pytest.raises(EdgelidError, match="Use one like es"):
        language_code(typed)
