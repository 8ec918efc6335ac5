"""Typed settings: for plugins, recipes, configs and bundles alike."""

import inspect
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from edgelid.errors import EdgelidError, suggest
from edgelid.text.files import read_text


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """Subclass this with annotated fields. Values are checked against the annotations."""


AnySettings = TypeVar("AnySettings", bound=Settings)


def parse_settings(values: object, schema: type[AnySettings], where: str) -> AnySettings:
    try:
        return msgspec.convert(values, schema, strict=False, dec_hook=_from_text)
    except msgspec.ValidationError as error:
        if unknown := re.search(r"unknown field `(.*?)`(?: - at `\$\.(.*)`)?$", str(error), re.S):
            table = re.sub(r"\[.*?\]", "", unknown[2] or "")
            raise EdgelidError(f"{where}: {_why_unknown(unknown[1], table, schema)}") from None
        raise EdgelidError(f"{where}: {str(error).replace('`$.', '`')}. Correct it.") from None


def read_settings(path: Path, schema: type[AnySettings]) -> AnySettings:
    try:
        return parse_settings(tomllib.loads(read_text(path)), schema, str(path))
    except tomllib.TOMLDecodeError as error:
        raise EdgelidError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def home_of(key: str, schema: type[Settings]) -> str | None:
    """Where in a TOML file of that schema the key may stand, in words."""
    keys = _keys(msgspec.inspect.type_info(schema), "")
    homes = [
        f"in an entry of `{table}`" if table else "at the top of the file, above any [table]"
        for table, name in keys
        if name == key
    ]
    return ", or ".join(homes) or None


def spelt_out(settings: object) -> dict[str, Any]:
    """Every setting with its value, as TOML can hold them."""
    return _without_none(msgspec.to_builtins(settings, enc_hook=str))


def describe_settings(schema: type[Settings]) -> dict[str, str]:
    """Each setting's type and default: `{"baud": "int = 9600"}`."""
    described = {}
    for field in msgspec.structs.fields(schema):
        declared = re.sub(r"Annotated\[|, Meta\(.*?\)\]", "", _type_name(field.type))
        default = field.default_factory() if callable(field.default_factory) else field.default
        described[field.name] = declared if field.required else f"{declared} = {default!r}"
    return described


def _why_unknown(key: str, table: str, schema: type[Settings]) -> str:
    if home := home_of(key, schema):
        here = f"in `{table}`" if table else "at the top"
        return f"{key!r} cannot be set {here}. It belongs {home}."
    keys = _keys(msgspec.inspect.type_info(schema), "")
    names = {name for place, name in keys if place == table}
    hint = " A plugin's own settings belong in `settings = { ... }`." * ("settings" in names)
    return f"unknown setting {key!r}. {suggest(key, names)}{hint}"


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return list(map(_without_none, value)) if isinstance(value, list | tuple) else value


def _from_text(wanted: type, value: object) -> Path:
    if wanted is not Path:
        raise NotImplementedError(f"a setting cannot be of type {wanted.__name__}")
    return Path(value)  # type: ignore[arg-type]  # msgspec reports the TypeError


def _type_name(annotation: Any) -> str:
    return re.sub(
        r"\b(typing|msgspec|pathlib[\w.]*|edgelid[\w.]*)\.",
        "",
        inspect.formatannotation(annotation),
    )


def _keys(info: Any, table: str) -> Iterator[tuple[str, str]]:
    """Each key with its table: `("sources.channels", "name")`. The top one is ""."""
    for field in getattr(info, "fields", ()):
        yield table, field.name
        yield from _keys(field.type, f"{table}.{field.name}".lstrip("."))
    for inner in getattr(info, "types", ()):
        yield from _keys(inner, table)
    for attribute in ("item_type", "value_type"):
        if hasattr(info, attribute):
            yield from _keys(getattr(info, attribute), table)
