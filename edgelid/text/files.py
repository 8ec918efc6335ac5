"""Reads text files in whatever encoding they were saved."""

from pathlib import Path

from edgelid.errors import EdgelidError

# Left free, the sniffer takes short Spanish text for Baltic or Central European.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Any even number of bytes can be read as these, but real text in them has zero bytes.
_UNMARKED_WIDE_ENCODINGS = ["utf_16_le", "utf_16_be"]


def read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise EdgelidError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    import charset_normalizer  # slow to import, and a plain `identify` reads no user's text

    encodings = _ENCODINGS + _UNMARKED_WIDE_ENCODINGS * (b"\0" in content)
    decoded = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1).best()
    if decoded is None:
        raise EdgelidError(f"{path} is not text. Save it as UTF-8 text, or a spreadsheet as CSV.")
    return str(decoded)
