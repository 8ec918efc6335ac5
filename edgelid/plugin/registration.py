"""Collects a package's plugins from its hooks, and holds them to the plugin API."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import pluggy
from msgspec.structs import fields

from edgelid.errors import EdgelidError, suggest
from edgelid.plugin import hookspecs
from edgelid.plugin.base import Plugin
from edgelid.plugin.endpoints import Sink, Source
from edgelid.plugin.segmenter import Segmenter
from edgelid.plugin.settings import Settings
from edgelid.plugin.stages import Classifier, Frontend, Recognizer, Scorer

KINDS: dict[str, type[Plugin]] = {
    "source": Source,
    "segmenter": Segmenter,
    "frontend": Frontend,
    "recognizer": Recognizer,
    "scorer": Scorer,
    "classifier": Classifier,
    "sink": Sink,
}
_HOOK_KINDS = {f"edgelid_{kind}s": kind for kind in KINDS}


@dataclass(frozen=True)
class Registration:
    kind: str
    name: str
    factory: type[Plugin]
    package: str
    version: str

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an unforeseen exception into one line that names this plugin."""
        try:
            yield
        except EdgelidError:
            raise
        except Exception as error:
            own_package = self.factory.__module__.partition(".")[0]
            places = [
                f" ({frame.f_code.co_filename}, line {line})"
                for frame, line in traceback.walk_tb(error.__traceback__)
                if frame.f_globals.get("__name__", "").partition(".")[0] == own_package
            ]
            raise EdgelidError(
                f"The {self.kind} {self.name!r} of {self.package} failed: {cause_of(error)}"
                f"{places[-1] if places else ''}. Tell its author."
            ) from error


def cause_of(error: BaseException) -> str:
    prefix = "" if isinstance(error, EdgelidError) else f"{type(error).__name__}: "
    return " ".join(f"{prefix}{error}".split()).rstrip(".")


def registrations_of(module: object, package: str, version: str) -> list[Registration]:
    """All the plugins of a module with hook implementations. Any mistake raises."""
    written_for = getattr(module, "EDGELID_API_VERSION", None)
    if written_for != hookspecs.API_VERSION:
        raise EdgelidError(
            f"its EDGELID_API_VERSION is {written_for!r}, and must be {hookspecs.API_VERSION}"
        )
    found = [
        Registration(kind, name, factory, package, version)
        for kind, factories in _call_hooks(module, package)
        for name, factory in factories.items()
    ]
    if not found:
        raise EdgelidError("it registers no plugin. Mark each hook with @hookimpl")
    for plugin in found:
        _check_class(plugin)
    return found


def _call_hooks(module: object, package: str) -> Iterator[tuple[str, hookspecs.Factories]]:
    # A manager per package, so that a hook that raises costs only its own package.
    manager = pluggy.PluginManager("edgelid")
    manager.add_hookspecs(hookspecs)
    manager.register(module, package)
    marked = {hook.name: hook for hook in manager.get_hookcallers(module) or ()}
    for name in _HOOK_KINDS.keys() - marked.keys():
        if hasattr(module, name):
            raise EdgelidError(f"its {name} is not marked with @hookimpl")
    for name, hook in marked.items():
        if name not in _HOOK_KINDS:
            raise EdgelidError(f"no hook is called {name}. {suggest(name, _HOOK_KINDS)}")
        for factories in hook() or [None]:
            if not isinstance(factories, Mapping):
                raise EdgelidError(f"its {name} must return a dict of names and classes")
            yield _HOOK_KINDS[name], factories


def _check_class(plugin: Registration) -> None:
    factory, base = plugin.factory, KINDS[plugin.kind]
    if not (isinstance(factory, type) and issubclass(factory, base)):
        raise EdgelidError(f"its {plugin.name!r} must be a subclass of {base.__name__}")
    if lacking := sorted(getattr(factory, "__abstractmethods__", ())):
        raise EdgelidError(f"its {plugin.name!r} lacks {', '.join(lacking)}")
    if not issubclass(factory.Settings, Settings):
        raise EdgelidError(f"the Settings of its {plugin.name!r} must subclass api.Settings")
    fields(factory.Settings)  # raises if an annotation names something undefined
