"""A clip's start and end, as people write times."""

import re

from edgelid.errors import EdgelidError

_SECONDS = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?")
# Without a fraction, `12:30` might be hours and minutes.
_CLOCK = re.compile(r"(?:(\d+):|(?=.*\.))(\d+):([0-5]\d(?:\.\d*)?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_THOUSANDS_OR_FRACTION = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_span(
    start: str, end: str, where: str, has_decimal_commas: bool = False
) -> tuple[float, float | None]:
    """An empty cell is the recording's own start or end."""
    start_s = _seconds(start, where, has_decimal_commas) if start else 0.0
    end_s = _seconds(end, where, has_decimal_commas) if end else None
    if end_s is not None and end_s <= start_s:
        raise EdgelidError(
            f"{where}: the clip ends at {end_s:g} s, which is not after its start at "
            f"{start_s:g} s. Count both from the start of the recording."
        )
    return start_s, end_s


def _seconds(typed: str, where: str, has_decimal_commas: bool) -> float:
    text = " ".join(typed.lower().removesuffix("s").split())
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    elif _THOUSANDS_OR_FRACTION.fullmatch(text) and not has_decimal_commas:
        raise EdgelidError(
            f"{where}: {typed!r} could be either {text.replace(',', '.')} s or "
            f"{text.replace(',', '')} s. Write it as one of these."
        )
    text = text.replace(",", ".")
    if len(text) < 30 and (clock := _CLOCK.fullmatch(text)):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3])
    if len(text) < 30 and _SECONDS.fullmatch(text):
        return float(text)
    raise EdgelidError(f"{where}: {typed!r} is not a time. Write seconds, like 83.5, or 0:01:23.5.")
