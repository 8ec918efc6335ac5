"""A clip's label. Nearly any three letters are some language's code, so few are taken on trust."""

import functools
import re
from collections.abc import Collection
from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.languages import language_code

# Widely spoken, or in the public speech corpora, and without a two-letter code.
_TRUSTED_THREE_LETTER_CODES = frozenset(
    """
    ace acm aeb afb ajp apc arb ars ary arz ast awa azb azj bal bas bem bho bjn brx bug cdo ceb ckb
    cmn cnh crh doi dsb dyu ekk fil fon frr fur gom gsw hak haw hil hmn hne hsb ilo kab kam kbd kea
    khk kmr kok kri lij lmo ltg lua luo lvs mag mai mdf mhr mni mos mrj myv nah nap nds nhi npi nso
    ory pap pbt pes pnb prs quy quz rup sah scn sco shi shn skr swh szl tet tig tok tpi tum tzm umb
    uzn vec vot war wuu yue zgh zsm zza
    """.split()  # noqa: SIM905
)
_MISSING_VALUE = "na"  # also Nauru's code


class Labels:
    def __init__(self, expected: Collection[str] = ()) -> None:
        """The `expected` languages, such as a model's own, are trusted however rare."""
        self._trusted = _TRUSTED_THREE_LETTER_CODES | set(expected)

    def code(self, typed: str, where: object) -> str:
        try:
            code = _cached_language_code(typed)
        except EdgelidError as error:
            raise EdgelidError(f"{where}: {error}") from None
        is_doubtful = len(code) == 3 or typed.strip().lower() == _MISSING_VALUE
        has_country = re.search("[-_]", typed)
        if is_doubtful and not has_country and code not in self._trusted:
            raise EdgelidError(
                f"{where}: {typed.strip()!r} is not a common language's code. Use one like es, "
                "en-GB or fra, or `other`. Write a rare language with its country, like nan-TW."
            )
        return code

    def is_label(self, typed: str) -> bool:
        try:
            return bool(self.code(typed, where=""))
        except EdgelidError:
            return False


def language_of_corpus(locale: str, table: Path) -> str:
    """A published corpus means its code, however rare."""
    try:
        return _cached_language_code(locale)
    except EdgelidError:
        raise EdgelidError(
            f"{table}: {locale!r} is not a language code. Keep the corpus's own name for the "
            "table's folder, such as es or es_419."
        ) from None


_cached_language_code = functools.lru_cache(maxsize=1024)(language_code)
