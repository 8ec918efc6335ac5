"""Carries all calls at once, in a thread of its own, so that none waits for another."""

import asyncio
import threading
import time
from collections import Counter, deque
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

from edgelid import api
from edgelid_plugins.sinks.wyoming.call import Call
from edgelid_plugins.sinks.wyoming.server import Server

Result = TypeVar("Result")

PROBE_S = 2.0
_MAX_TRANSCRIPTS = 10_000
_CALL_BYTES = 4000  # what its objects take
_BEHIND_AFTER_TIMEOUTS = 2
_BEHIND = "The server is behind, and calls are piling up. Give it more CPU or a smaller model."


class Courier:
    """The public methods are for the sink's thread. The rest run in the event loop's."""

    def __init__(self, addresses: Iterable[str], timeout_s: float, max_bytes: int) -> None:
        self.transcripts = deque[dict[str, Any]]()
        self._servers = {address: Server(address, timeout_s) for address in addresses}
        self._timeout_s = timeout_s
        self._max_bytes = max_bytes
        self._calls: dict[int, tuple[Call, asyncio.Task[None]]] = {}
        self._bytes = Counter[str]()
        self._cut_short: set[int] = set()
        """Dropped while still open. A final on another route may yet save them."""
        self._dropped = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._start())

    def post(self, channel: str, events: list[api.RouterEvent]) -> None:
        self._run(self._take(channel, events))

    def backlog(self) -> api.Backlog:
        return self._run(self._backlog())

    def close(self) -> None:
        self._run(self._cancel_all())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, step: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(step, self._loop).result()

    async def _start(self) -> None:
        await asyncio.gather(*(server.probe() for server in self._servers.values()))
        self._watchers = [asyncio.create_task(self._watch(address)) for address in self._servers]

    async def _watch(self, address: str) -> None:
        """So that a fault heals on a quiet frequency too."""
        while True:
            await asyncio.sleep(PROBE_S)
            if self._servers[address].fault and not self._bytes[address]:
                await self._servers[address].probe()

    async def _take(self, channel: str, events: list[api.RouterEvent]) -> None:
        for event in events:
            number = event.transmission
            call = self._calls[number][0] if number in self._calls else None
            match event:
                case api.Routed():
                    call = Call(channel, number, event.route)
                    self._calls[number] = call, asyncio.create_task(self._deliver(call))
                    self._bytes[call.route.address] += _CALL_BYTES
                case api.Heard() if call:
                    size = len(call.pcm)
                    call.add(event.audio)
                    self._bytes[call.route.address] += len(call.pcm) - size
                case api.Withdrawn() if call:
                    self._remove(call).cancel()
                case api.Decided() if call:
                    call.end(event.decision)
                case api.Withdrawn() | api.Decided() if number in self._cut_short:
                    self._cut_short.remove(number)
                    self._dropped += isinstance(event, api.Decided)
        while self._bytes.total() > self._max_bytes:
            [(fullest, _)] = self._bytes.most_common(1)
            self._drop(next(c for c, _ in self._calls.values() if c.route.address == fullest))

    async def _deliver(self, call: Call) -> None:
        text = await self._servers[call.route.address].transcribe(call)
        if text is None or len(self.transcripts) >= _MAX_TRANSCRIPTS:
            self._drop(call)
        else:
            self.transcripts.append(call.transcript(text))
            self._remove(call)

    def _drop(self, call: Call) -> None:
        self._remove(call).cancel()
        if call.final:
            self._dropped += 1
        else:
            self._cut_short.add(call.transmission)

    def _remove(self, call: Call) -> "asyncio.Task[None]":
        self._bytes[call.route.address] -= _CALL_BYTES + len(call.pcm)
        return self._calls.pop(call.transmission)[1]

    async def _backlog(self) -> api.Backlog:
        waiting = [call for call, _ in self._calls.values() if call.final]
        stalled = sum(self._servers[call.route.address].is_stalled for call in waiting)
        late_before_s = time.monotonic() - _BEHIND_AFTER_TIMEOUTS * self._timeout_s
        faults = {
            call.route.address: _BEHIND for call in waiting if call.ended_at_s < late_before_s
        }
        faults |= {address: each.fault for address, each in self._servers.items() if each.fault}
        return api.Backlog(len(waiting) - stalled, stalled, self._dropped, faults)

    async def _cancel_all(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
