"""Language codes as people type them."""

from edgelid.decision import OTHER, Status
from edgelid.errors import EdgelidError

NO_SPEECH = Status.NO_SPEECH.value
"""The label of a clip that holds no speech."""


def language_code(typed: str) -> str:
    """`ES`, `es-MX`, `es_419` and `spa` are all `es`."""
    import langcodes  # slow to import, and most runs name no language

    typed = typed.strip().lower()
    if typed in (OTHER, NO_SPEECH):
        return typed
    if not langcodes.tag_is_valid(typed) or not (code := langcodes.Language.get(typed).language):
        raise EdgelidError(f"{typed!r} is not a language code. Use one like es, en-GB or fra.")
    return code
