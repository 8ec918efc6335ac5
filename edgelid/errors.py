"""The one exception that users are meant to read."""

import difflib
from collections.abc import Iterable


class EdgelidError(Exception):
    """A fault that the user can mend. The message is one line: the cause, then the remedy."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among `known`."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "Remove it."
