"""Where a broker is, and how to be let in. No message here repeats what may be a password."""

import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from edgelid import api

_PORTS = {"": 1883, "mqtt": 1883, "mqtts": 8883}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Address(NamedTuple):
    scheme: str
    host: str
    port: int


@dataclass(frozen=True)
class Access:
    broker: str
    username: str | None
    password_file: str | None
    ca_file: str | None
    cert_file: str | None
    key_file: str | None

    def __post_init__(self) -> None:
        scheme, host, _ = self.address
        if (self.ca_file or self.cert_file or self.key_file) and scheme != "mqtts":
            raise api.EdgelidError(f"mqtt: certificates need TLS. Write mqtts://{host}.")
        if self.key_file and not self.cert_file:
            raise api.EdgelidError("mqtt: a key_file needs its cert_file. Add it.")
        if self.password_file and not self.username:
            raise api.EdgelidError("mqtt: a password_file needs a username. Add it.")
        if self.password_file and not scheme and host not in _THIS_MACHINE:
            raise api.EdgelidError(
                "mqtt: the password would cross the network in the clear. "
                f"Write mqtts://{host} for TLS, or mqtt://{host} to allow that."
            )

    @property
    def address(self) -> Address:
        with suppress(ValueError):
            url = urlsplit(self.broker if "//" in self.broker else f"//{self.broker}")
            is_plain = not set("@,=?# ") & set(self.broker) and url.path in ("", "/")
            if is_plain and url.scheme in _PORTS and url.hostname and url.hostname.encode("idna"):
                return Address(url.scheme, url.hostname, url.port or _PORTS[url.scheme])
        raise api.EdgelidError(
            "mqtt: the broker is not an address. Write HOST:PORT, or mqtts://HOST:PORT for TLS, "
            "and give any login as username and password_file."
        )

    def password(self) -> str | None:
        """Read at each connection, so that it can be changed without a restart."""
        if not self.password_file:
            return None
        try:
            return api.read_text(Path(self.password_file).expanduser()).rstrip("\r\n")
        except (api.EdgelidError, OSError):
            raise api.EdgelidError(
                "Cannot read the password_file. Check its path and its permissions."
            ) from None

    def tls(self) -> ssl.SSLContext | None:
        if self.address.scheme != "mqtts":
            return None
        ca, cert, key = (
            Path(name).expanduser() if name else None
            for name in (self.ca_file, self.cert_file, self.key_file)
        )
        try:
            context = ssl.create_default_context(cafile=ca)
            if cert:
                context.load_cert_chain(cert, key, password="")  # or OpenSSL would prompt for one
        except OSError as error:
            raise api.EdgelidError(
                f"Cannot load the certificates: {error.strerror}. "
                "Give ca_file, cert_file and key_file as PEM files with no passphrase."
            ) from None
        return context
