"""Keeps users' text, such as file names, from driving the terminal."""

import unicodedata

_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def printable(text: str) -> str:
    return "".join("?" if unicodedata.category(c) in _UNSAFE_CATEGORIES else c for c in text)
