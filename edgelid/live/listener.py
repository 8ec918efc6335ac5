"""Starts a site's threads, watches over them and stops them in order."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from edgelid.errors import EdgelidError
from edgelid.live import systemd
from edgelid.live.engine_worker import EngineWorker
from edgelid.live.faults import Faults, describe
from edgelid.live.hangs import Hangs
from edgelid.live.inbox import Inbox
from edgelid.live.outbox import Outbox
from edgelid.live.setup import Setup
from edgelid.live.sink_worker import PATIENCE_S, SinkWorker
from edgelid.live.source_worker import SourceWorker
from edgelid.live.worker import EndpointWorker, Worker
from edgelid.plugin.events import Fault, Started

_TICK_S = 0.5
# Waking up is most of what an idle setup costs, but on Windows Ctrl-C waits for the next tick.
_CALM_TICK_S = _TICK_S if sys.platform == "win32" else 3.0
_CLOCK_STEP_S = 1.0
_READER_PATIENCE_S = 2.0
_MAX_QUEUED_CLIPS = 50


class Listener:
    def __init__(
        self,
        setup: Setup,
        log: Callable[[Fault], None],
        is_service: bool = False,
        is_output_blocked: Callable[[], bool] = lambda: False,
    ) -> None:
        """A service waits for devices that are absent at the start. `log` must not block."""
        self._log = log
        self._is_service = is_service
        self._hang_s = setup.config.hang_s
        self._is_live = any(each.source.live for each in setup.inputs.values())
        self._faults = Faults(self._announce)
        self._hangs = Hangs(self._hang_s, self._faults, is_output_blocked)
        self._sinks = self._sink_workers(setup)
        inbox = Inbox({name: len(given.channels) for name, given in setup.inputs.items()})
        self._sources = [
            SourceWorker(name, given, inbox, self._faults, must_open=not is_service)
            for name, given in setup.inputs.items()
        ]
        self._engine = EngineWorker(setup, inbox, self._sinks, self._faults)
        self._workers = (self._engine, *self._sources, *self._sinks)
        self._ended = SimpleQueue[Worker | None]()
        """None only wakes the reader."""
        for worker in self._workers:
            worker.on_end = self._ended.put
        self._clock_offset_s = time.time() - time.monotonic()
        self._stop_asked_at_s: float | None = None

    @property
    def is_stuck(self) -> bool:
        """Whether `run` left a thread behind, which only the end of the process can remove."""
        return any(worker.is_alive() for worker in self._workers)

    def stop(self) -> None:
        """Make `run` finish the open transmissions and return. Safe in a signal handler."""
        self._stop_asked_at_s = self._stop_asked_at_s or time.monotonic()
        self._ended.put(None)

    def run(self) -> None:
        """Listen until the sources end or `stop` is called. Raise if anything was left undone."""
        try:
            if all(self._start(worker) for worker in (*self._sources, *self._sinks)):
                self._engine.start()
                systemd.notify("READY=1")
                tick_s = min(_CALM_TICK_S, self._hang_s / 4)
                for source in self._sources:
                    self._wait_for(source, lambda: not self._should_stop(), tick_s)
        finally:
            self._shut_down()
        self._raise_any_failure()

    def _sink_workers(self, setup: Setup) -> list[SinkWorker]:
        hello = Started(tuple(setup.engines), setup.languages)
        workers = []
        for name, sink in setup.sinks.items():
            room = setup.config.queued_finals
            outbox = Outbox(
                min(room, _MAX_QUEUED_CLIPS) if sink.wants_audio else room, self._is_live
            )
            workers.append(
                SinkWorker(name, sink, outbox, hello, self._faults, not self._is_service)
            )
        return workers

    def _start(self, worker: EndpointWorker) -> bool:
        worker.start()
        while not (self._is_service or worker.has_opened):
            if worker.fatal or self._stop_asked_at_s or self._hangs.hung:
                return False
            time.sleep(0.005)
            self._watch()
        return True

    def _should_stop(self) -> bool:
        has_lost_a_thread = not self._engine.is_alive() or any(each.fatal for each in self._sinks)
        return bool(self._stop_asked_at_s or self._hangs.hung or has_lost_a_thread)

    def _wait_for(
        self, worker: Worker, is_patient: Callable[[], bool], tick_s: float = _TICK_S
    ) -> None:
        while worker.is_alive() and is_patient():
            with suppress(Empty):
                if ended := self._ended.get(timeout=tick_s):
                    ended.join()
            self._watch()

    def _watch(self) -> None:
        self._hangs.find_unread(self._sinks)
        # With only files to read, a blocked sink is no more than a slow reader.
        sinks = self._sinks if self._is_live or self._is_service else []
        self._hangs.report_unread(sinks)
        self._hangs.check([self._engine, *self._sources, *sinks])
        if self._hangs.hung and not self._stop_asked_at_s:
            self.stop()
        offset_s = time.time() - time.monotonic()
        if abs(step_s := offset_s - self._clock_offset_s) > _CLOCK_STEP_S:
            self._faults.count("clock", f"The clock stepped by {step_s:+.1f} s; times follow it.")
        self._clock_offset_s = offset_s
        for source in self._sources:
            if source.fatal and any(each.is_alive() for each in self._sources if each != source):
                self._faults.report(source.name, describe(source.fatal))
        self._faults.settle()
        systemd.notify("WATCHDOG=1")

    def _has_time(self, limit_s: float) -> bool:
        asked_at_s = self._stop_asked_at_s
        return asked_at_s is None or time.monotonic() - asked_at_s < limit_s

    def _shut_down(self) -> None:
        systemd.notify("STOPPING=1")
        for worker in (*self._sources, self._engine):
            worker.stop()
        self._wait_for(self._engine, self._may_engine_finish)
        self._faults.settle(now=True)
        for sink in self._sinks:
            sink.outbox.close()
        for sink in self._sinks:
            self._drain(sink)
        for worker in (*self._sinks, *self._sources):
            worker.stop()
            if worker.is_alive() and not self._is_given_up(worker):
                worker.join(2 * _TICK_S)

    def _may_engine_finish(self) -> bool:
        for sink in filter(self._is_given_up, self._sinks):
            sink.stop()  # or the engine would wait for room in its queue
        return not self._is_given_up(self._engine) and self._has_time(PATIENCE_S)

    def _drain(self, sink: SinkWorker) -> None:
        self._wait_for(
            sink,
            lambda: (
                not self._is_given_up(sink)
                and sink.is_worth_waiting_for
                and self._has_time(2 * PATIENCE_S)
            ),
        )

    def _is_given_up(self, worker: Worker) -> bool:
        is_unread = worker in self._hangs.unread and not self._has_time(_READER_PATIENCE_S)
        return is_unread or worker is self._hangs.hung

    def _raise_any_failure(self) -> None:
        if self._hangs.hung:
            raise EdgelidError(f"The {self._hangs.hung.name} hung, which only a restart cures.")
        for worker in (*self._sources, *self._sinks):
            if isinstance(worker.fatal, BrokenPipeError):
                raise worker.fatal
            if worker.fatal:
                raise EdgelidError(describe(worker.fatal))
        if self._engine.ident and not self._engine.has_finished:
            raise EdgelidError("The engine stopped before it had finished. Start it again.")
        for sink in self._sinks:
            if count := sink.undelivered:
                raise EdgelidError(f"Finals that never reached {sink.name}: {count}. Check it.")

    def _announce(self, fault: Fault) -> None:
        for sink in self._sinks:
            sink.post(fault)
        self._log(fault)
