"""Finds the installed plugins and builds them by name."""

import re
from collections.abc import Collection, Mapping
from importlib import metadata
from typing import Any

from edgelid.errors import EdgelidError, suggest
from edgelid.plugin.registration import Registration, cause_of, registrations_of
from edgelid.plugin.settings import parse_settings

BUILT_IN_PACKAGE = "edgelid"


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
                self.failures[about["Name"]] = cause_of(error)

    def register(self, module: object, package: str, version: str = "") -> None:
        """Add all the plugins of a module with hook implementations, or raise and add none."""
        self.registrations += registrations_of(module, package, version)

    def find(self, kind: str, name: str) -> Registration:
        """`name` may be `package/name`, to settle a clash. A built-in keeps its plain name."""
        package, _, plain_name = name.rpartition("/")
        matches = [
            plugin
            for plugin in self.registrations
            if (plugin.kind, plugin.name) == (kind, plain_name)
            and _canonical(package) in ("", _canonical(plugin.package))
        ]
        matches = [p for p in matches if p.package == BUILT_IN_PACKAGE] or matches
        if len(matches) > 1:
            choices = " or ".join(f"{plugin.package}/{name}" for plugin in matches)
            raise EdgelidError(f"Several packages have a {kind} named {name!r}. Write {choices}.")
        if not matches:
            raise EdgelidError(
                f"No {kind} plugin named {name!r} is installed. {self._remedy(kind, name)}"
            )
        return matches[0]

    def build(self, kind: str, name: str, settings: Mapping[str, Any], *arguments: Any) -> Any:
        plugin = self.find(kind, name)
        with plugin.blamed():
            parsed = parse_settings(settings, plugin.factory.Settings, f"{kind} {name!r}")
            return plugin.factory(parsed, *arguments)

    def _remedy(self, kind: str, name: str) -> str:
        known = {plugin.name for plugin in self.registrations if plugin.kind == kind}
        hints = [f"There is a {p.kind} of that name." for p in self.registrations if p.name == name]
        hints += [f"({package} did not load: {why})" for package, why in self.failures.items()]
        return " ".join([suggest(name, known), *(hints or ["Or install the package that has it."])])


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
