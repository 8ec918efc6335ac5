"""One speech recogniser: whether it works, and when to try it again."""

import asyncio
import time
from collections import defaultdict

from edgelid import api
from edgelid_plugins.sinks.wyoming import request
from edgelid_plugins.sinks.wyoming.call import Call

FIRST_RETRY_S = 0.5
STALLED_AFTER_S = 5.0
_MAX_RETRY_S = 4.0
_MAX_STRIKES = 3
# One call may be spoken while the one before it is being transcribed.
_CONNECTIONS_PER_CHANNEL = 2


class Server:
    def __init__(self, address: str, timeout_s: float) -> None:
        self._address = address
        self._timeout_s = timeout_s
        self._connections = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_CONNECTIONS_PER_CHANNEL)
        )
        self._turn_to_retry = asyncio.Lock()
        self._retry_s = FIRST_RETRY_S
        self._failed_at_s = 0.0
        self._answers = 0
        self.fault: str | None = None

    @property
    def is_stalled(self) -> bool:
        return bool(self.fault) and time.monotonic() - self._failed_at_s > STALLED_AFTER_S

    async def probe(self) -> None:
        """See whether it is there, while there is no call to try it with."""
        try:
            async with request.connected(self._address):
                self._note_success()
        except api.EdgelidError as error:
            self._note_failure(error)

    async def transcribe(self, call: Call) -> str | None:
        """Outwait any outage. None for a call that keeps failing while the server works."""
        strikes, answers_before = 0, self._answers
        while True:
            try:
                async with self._connections[call.channel]:
                    text = await request.transcribe(call, self._timeout_s)
            except api.EdgelidError as error:
                self._note_failure(error)
                if not isinstance(error, request.Unreachable):
                    strikes += isinstance(error, request.Refused) or self._answers > answers_before
                answers_before = self._answers
            else:
                self._answers += 1
                self._note_success()
                return text
            if strikes == _MAX_STRIKES:
                return None
            await self._wait_for_turn()

    async def _wait_for_turn(self) -> None:
        """One call at a time tries a server that has failed. Once it works, all go."""
        async with self._turn_to_retry:
            if self.fault:
                retry_s, self._retry_s = self._retry_s, min(2 * self._retry_s, _MAX_RETRY_S)
                await asyncio.sleep(retry_s)

    def _note_failure(self, error: api.EdgelidError) -> None:
        if not self.fault:
            self._failed_at_s = time.monotonic()
        self.fault = str(error)

    def _note_success(self) -> None:
        self.fault, self._retry_s = None, FIRST_RETRY_S
