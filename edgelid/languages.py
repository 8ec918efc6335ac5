"""Language codes as people type them."""

from collections.abc import Collection

from edgelid.decision import OTHER, Status
from edgelid.errors import EdgelidError

NO_SPEECH = Status.NO_SPEECH.value
"""The label of a clip that holds no speech."""
_CLASSES = {
    **dict.fromkeys([OTHER, "others", "other-language", "mis"], OTHER),
    **dict.fromkeys(["no-speech", "no speech", "non-speech", "noise", "zxx"], NO_SPEECH),
}
# Standard forms that have a code of their own.
_BROADER = {
    "arb": "ar", "azj": "az", "cmn": "zh", "ekk": "et", "khk": "mn", "lvs": "lv", "nb": "no",
    "npi": "ne", "pes": "fa", "swh": "sw", "uzn": "uz", "zsm": "ms",
}  # fmt: skip


def language_code(typed: str) -> str:
    """`ES`, `es-MX`, `es_419`, `es_ES.UTF-8` and `spa` are all `es`."""
    import langcodes  # slow to import, and most runs name no language

    tag = typed.strip().lower().removesuffix(".utf-8").replace("_", "-")
    if tag in _CLASSES:
        return _CLASSES[tag]
    if langcodes.tag_is_valid(tag):
        code = langcodes.Language.get(tag).language
        if code and code.isalpha():
            return code
    raise EdgelidError(f"{typed.strip()!r} is not a language code. Use one like es, en-GB or fra.")


def known_as(code: str, known: Collection[str]) -> str:
    """The code under which a model knows a language: `nb` is `no`, to one that has only that."""
    return _BROADER[code] if code not in known and _BROADER.get(code) in known else code
