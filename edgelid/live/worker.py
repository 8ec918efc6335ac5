"""Threads that call into plugins, and so may hang."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from edgelid.live.faults import Faults, describe
from edgelid.plugin.endpoints import Endpoint

Result = TypeVar("Result")

FIRST_RETRY_S = 0.5
_MAX_RETRY_WHILE_ABSENT_S = 4.0
# Opening a device disturbs it, so one that opens and then fails is left alone for longer.
_MAX_RETRY_S = 30.0


class Worker(threading.Thread, ABC):
    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)  # a hung thread must not keep the process
        self.stopping = threading.Event()
        self.on_end: Callable[[Worker], None] = lambda _: None
        self._called_at_s: float | None = None

    @abstractmethod
    def work(self) -> None: ...

    def run(self) -> None:
        try:
            self.work()
        finally:
            self.on_end(self)

    def stop(self) -> None:
        self.stopping.set()

    @property
    def blocked_s(self) -> float:
        """How long the present call into a plugin has taken."""
        called_at_s = self._called_at_s
        return 0.0 if called_at_s is None else time.monotonic() - called_at_s

    def watched(self, function: Callable[..., Result], *arguments: Any) -> Result:
        self._called_at_s = time.monotonic()
        try:
            return function(*arguments)
        finally:
            self._called_at_s = None


class EndpointWorker(Worker):
    """Keeps a source or a sink open, reopening it after each fault."""

    def __init__(self, name: str, endpoint: Endpoint, faults: Faults, must_open: bool) -> None:
        """With `must_open`, failing to open the first time is the end."""
        super().__init__(name)
        self._endpoint = endpoint
        self._faults = faults
        self._must_open = must_open
        self.has_opened = False
        self.fatal: BaseException | None = None
        """The fault that ended this thread, if one did."""

    @abstractmethod
    def serve(self) -> None:
        """Use the open endpoint until there is no more to do."""

    @abstractmethod
    def can_recover_from(self, error: BaseException) -> bool: ...

    def work(self) -> None:
        retry_s = FIRST_RETRY_S
        while True:
            opened_at_s = None
            try:
                self.watched(self._endpoint.open)
                opened_at_s, self.has_opened = time.monotonic(), True
                return self.serve()
            except (Exception, SystemExit) as error:
                if not self.can_recover_from(error) or (self._must_open and not self.has_opened):
                    self.fatal = error
                    return None
                self._faults.report(self.name, describe(error))
            finally:
                with suppress(Exception):  # a vanished device often cannot be closed either
                    self.watched(self._endpoint.close)
            if opened_at_s is None:
                retry_s = min(retry_s, _MAX_RETRY_WHILE_ABSENT_S)
            elif time.monotonic() - opened_at_s > _MAX_RETRY_S:
                retry_s = FIRST_RETRY_S
            if self.stopping.wait(retry_s):
                return None
            retry_s = min(2 * retry_s, _MAX_RETRY_S)
