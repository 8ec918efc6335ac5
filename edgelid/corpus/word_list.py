"""A site's callsigns and waypoints, as people list them."""

import re
from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.text.files import read_text

MAX_WORDS = 1000
MAX_LETTERS = 60


def read_words(path: Path) -> list[str]:
    """Names, one a line or between commas, semicolons or tabs. `#` starts a comment."""
    cells = re.split(r"[\r\n,;\t]", re.sub(r"#[^\r\n]*", "", read_text(path)))
    names = (" ".join(cell.replace('"', "").lower().split()) for cell in cells)
    words = [name for name in dict.fromkeys(names) if name]
    if not 0 < len(words) <= MAX_WORDS:
        raise EdgelidError(f"{path} lists {len(words)} words. List 1 to {MAX_WORDS}, one a line.")
    if len(longest := max(words, key=len)) > MAX_LETTERS:
        raise EdgelidError(f"{path}: {longest[:MAX_LETTERS]!r} is too long. List one name a line.")
    return words
