"""A site's callsigns and waypoints, as people list them."""

import re
from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.text.table import Table

MAX_WORDS = 1000
MAX_LETTERS = 60
_NAME = re.compile(r"[^,;\t]+")


def read_words(path: Path) -> list[str]:
    """Names, one a line or between commas, semicolons or tabs. `#` starts a comment."""
    table = Table(path)
    table.lines = [line.partition("#")[0] for line in table.lines]
    # A list is seldom one table throughout, and no name holds a separator.
    typed = (name for _, cells in table.rows() for cell in cells for name in _NAME.findall(cell))
    names = (" ".join(name.replace('"', "").lower().split()) for name in typed)
    words = [name for name in dict.fromkeys(names) if name]
    if not 0 < len(words) <= MAX_WORDS:
        raise EdgelidError(f"{path} lists {len(words)} words. List 1 to {MAX_WORDS}, one a line.")
    if len(longest := max(words, key=len)) > MAX_LETTERS:
        raise EdgelidError(f"{path}: {longest[:MAX_LETTERS]!r} is too long. List one name a line.")
    return words
