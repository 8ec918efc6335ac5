"""Finds the installed plugins and builds them by name."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import pluggy

from edgelid import hookspecs
from edgelid.errors import EdgelidError, suggest
from edgelid.live.endpoints import Sink, Source
from edgelid.plugin import Plugin
from edgelid.settings import parse_settings
from edgelid.stages import Classifier, Frontend, Recognizer, Scorer, Segmenter

KINDS: dict[str, type[Plugin]] = {
    "source": Source,
    "segmenter": Segmenter,
    "frontend": Frontend,
    "recognizer": Recognizer,
    "scorer": Scorer,
    "classifier": Classifier,
    "sink": Sink,
}
BUILT_IN_PACKAGE = "edgelid"


@dataclass(frozen=True)
class Registration:
    kind: str
    name: str
    factory: type[Plugin]
    package: str
    version: str


class PluginHost:
    def __init__(self, allowed_packages: Collection[str] | None = None) -> None:
        """Load every installed plugin package, or only the built-ins and `allowed_packages`."""
        self.registrations: list[Registration] = []
        self.failures: dict[str, str] = {}
        """Why a package did not load, by package name."""
        allowed = {_canonical(name) for name in (BUILT_IN_PACKAGE, *(allowed_packages or ()))}
        for entry_point in metadata.entry_points(group="edgelid"):
            assert entry_point.dist is not None
            about = entry_point.dist.metadata
            if allowed_packages is not None and _canonical(about["Name"]) not in allowed:
                self.failures[about["Name"]] = "it is not among the allowed plugin packages"
                continue
            try:
                self.register(entry_point.load(), about["Name"], about["Version"])
            except (Exception, SystemExit) as error:  # one broken package must not stop the rest
                self.failures[about["Name"]] = " ".join(f"{type(error).__name__}: {error}".split())

    def register(self, module: object, package: str, version: str = "") -> None:
        """Add all the plugins of a module with hook implementations, or raise and add none."""
        written_for = getattr(module, "EDGELID_API_VERSION", None)
        if written_for != hookspecs.API_VERSION:
            raise EdgelidError(
                f"its EDGELID_API_VERSION is {written_for}, and must be {hookspecs.API_VERSION}"
            )
        # A manager per package, so that a hook that raises costs only its own package.
        manager = pluggy.PluginManager("edgelid")
        manager.add_hookspecs(hookspecs)
        manager.register(module, package)
        manager.check_pending()
        found = [
            Registration(kind, name, factory, package, version)
            for kind in KINDS
            for factories in getattr(manager.hook, f"edgelid_{kind}s")()
            for name, factory in factories.items()
        ]
        for plugin in found:
            base = KINDS[plugin.kind]
            if not (isinstance(plugin.factory, type) and issubclass(plugin.factory, base)):
                raise EdgelidError(f"its {plugin.name!r} must be a subclass of {base.__name__}")
            if lacking := sorted(getattr(plugin.factory, "__abstractmethods__", ())):
                raise EdgelidError(f"its {plugin.name!r} lacks {', '.join(lacking)}")
        if not found:
            raise EdgelidError("it registers no plugin; mark each hook with @hookimpl")
        self.registrations += found

    def find(self, kind: str, name: str) -> Registration:
        """`name` may be `package/name`, to settle a clash. A built-in keeps its plain name."""
        of_kind = [plugin for plugin in self.registrations if plugin.kind == kind]
        matches = [p for p in of_kind if name in (p.name, f"{p.package}/{p.name}")]
        matches = [p for p in matches if p.package == BUILT_IN_PACKAGE] or matches
        if len(matches) > 1:
            choices = " or ".join(f"{plugin.package}/{name}" for plugin in matches)
            raise EdgelidError(f"Several packages have a {kind} named {name!r}. Write {choices}.")
        if not matches:
            failed = "".join(f" {pkg} did not load: {why}." for pkg, why in self.failures.items())
            remedy = suggest(name, (plugin.name for plugin in of_kind))
            raise EdgelidError(f"No {kind} plugin named {name!r} is installed. {remedy}{failed}")
        return matches[0]

    def build(self, kind: str, name: str, settings: Mapping[str, Any], *arguments: Any) -> Any:
        factory = self.find(kind, name).factory
        return factory(parse_settings(settings, factory.Settings, f"{kind} {name!r}"), *arguments)


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
