"""What is wrong at the moment."""

import threading
import time
from collections.abc import Callable

from edgelid.errors import EdgelidError
from edgelid.plugin.events import Fault

# A fault that comes and goes counts as one until it has stayed away for this long.
SETTLE_S = 10.0


def describe(error: BaseException) -> str:
    if isinstance(error, EdgelidError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the device, its permissions and the free space."
    return " ".join(f"{type(error).__name__}: {error}. Tell the plugin's author.".split())


class Faults:
    """Announces each fault when it begins or changes, and when it clears. Thread-safe."""

    def __init__(self, announce: Callable[[Fault], None]) -> None:
        self._announce = announce
        self._lock = threading.RLock()
        self._active: dict[str, Fault] = {}
        self._counts: dict[str, int] = {}
        self._last_counted_s: dict[str, float] = {}

    def active(self) -> list[Fault]:
        with self._lock:
            return list(self._active.values())

    def has(self, component: str) -> bool:
        with self._lock:
            return component in self._active

    def report(self, component: str, message: str) -> None:
        fault = Fault(component, message)
        with self._lock:
            if self._active.get(component) != fault:
                self._active[component] = fault
                self._announce(fault)

    def clear(self, component: str, message: str = "Recovered.") -> None:
        with self._lock:
            if self._active.pop(component, None):
                self._announce(Fault(component, message, cleared=True))

    def count(self, component: str, message: str) -> None:
        """Note a passing fault. A run of them is announced once, and clears with its total."""
        with self._lock:
            self._counts[component] = self._counts.get(component, 0) + 1
            self._last_counted_s[component] = time.monotonic()
            if component not in self._active:
                self.report(component, message)

    def settle(self, now: bool = False) -> None:
        """Clear the passing faults that have stopped."""
        with self._lock:
            for component, last_s in list(self._last_counted_s.items()):
                if now or time.monotonic() - last_s > SETTLE_S:
                    del self._last_counted_s[component]
                    self.clear(
                        component, f"Over. Times since the start: {self._counts[component]}."
                    )
