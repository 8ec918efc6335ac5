"""Which server hears a call, and which language it is told."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from edgelid import api

LIKELIER, NOWHERE = "likelier", "nowhere"


class Route(NamedTuple):
    address: str
    language: str | None
    """None leaves it to the server."""


class Routes:
    def __init__(self, to: Mapping[str, str] | str, uncertain: str, other: str) -> None:
        self._for_all = _checked(to) if isinstance(to, str) else None
        self._by_language = {} if isinstance(to, str) else _by_language(to)
        self._uncertain, self._other = (
            self._rule("uncertain", uncertain),
            self._rule("other", other),
        )
        named = [self._for_all, *self._by_language.values(), self._uncertain, self._other]
        self.addresses = list(dict.fromkeys(each for each in named if each and _is_address(each)))

    def choose(self, decision: api.Decision) -> Route | None:
        if decision.status is api.Status.NO_SPEECH:
            return None
        if decision.language and (address := self._address_of(decision.language)):
            return Route(address, decision.language)
        is_uncertain = decision.status is api.Status.UNCERTAIN
        rule = self._uncertain if is_uncertain else self._other
        served = filter(self._address_of, decision.probabilities)
        likelier = max(served, key=decision.probabilities.__getitem__, default=None)
        if rule == NOWHERE:
            return None
        if _is_address(rule):
            return Route(rule, decision.language)
        if rule != LIKELIER:
            return Route(self._address_of(rule) or self.addresses[0], rule)
        # To name a language that the call is known not to be in would make the text nonsense.
        address = self._address_of(likelier) if likelier else None
        return Route(address or self.addresses[0], likelier if is_uncertain else None)

    def _address_of(self, language: str) -> str | None:
        return None if language == api.OTHER else self._for_all or self._by_language.get(language)

    def _rule(self, setting: str, typed: str) -> str:
        if typed.lower() in (LIKELIER, NOWHERE):
            return typed.lower()
        if _is_address(typed):
            return _checked(typed)
        with suppress(api.EdgelidError):
            if self._address_of(language := api.language_code(typed)):
                return language
        raise api.EdgelidError(
            f"wyoming: {setting} cannot be {typed!r}. "
            f"Give {LIKELIER}, {NOWHERE}, a language in `to`, or a server's address."
        )


def _by_language(to: Mapping[str, str]) -> dict[str, str]:
    if not to:
        raise api.EdgelidError('wyoming: `to` is empty. Write to = { es = "tcp://HOST:PORT" }.')
    for key in to:
        if key.lower() == api.Status.UNCERTAIN or api.language_code(key) == api.OTHER:
            raise api.EdgelidError(f"wyoming: {key!r} cannot be set in `to`. It belongs beside it.")
    by_language = {api.language_code(key): _checked(address) for key, address in to.items()}
    if len(by_language) < len(to):
        raise api.EdgelidError("wyoming: a language is in `to` twice. Give each one server.")
    return by_language


def _is_address(text: str) -> bool:
    return ":" in text


def _checked(address: str) -> str:
    with suppress(ValueError):
        url = urlsplit(address)
        if url.scheme == "tcp" and url.hostname and url.port and url.hostname.encode("idna"):
            return address
        if url.scheme == "unix" and url.path and not url.netloc and sys.platform != "win32":
            return address
    raise api.EdgelidError(
        f"wyoming: {address!r} is not a server's address. Write tcp://HOST:PORT or unix:///PATH."
    )
