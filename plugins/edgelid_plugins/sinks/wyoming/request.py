"""One request, on a connection of its own.

Out: `transcribe`, `audio-start`, any number of `audio-chunk`s, `audio-stop`. Back: `transcript`.
"""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Eventable, async_read_event, async_write_event

from edgelid import api
from edgelid_plugins.sinks.wyoming.call import SAMPLE_BYTES, Call

_CONNECT_S = 3.0
_NONSENSE = "The server hung up, or its answer was not a transcript. Check its port and its log."


class Unreachable(api.EdgelidError):
    """The call was never offered, so it is not to blame."""


class Refused(api.EdgelidError):
    """The server works, and says that it cannot do this call."""


@asynccontextmanager
async def connected(
    address: str,
) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    url = urlsplit(address)
    try:
        async with asyncio.timeout(_CONNECT_S):
            if sys.platform != "win32" and url.scheme == "unix":
                reader, writer = await asyncio.open_unix_connection(url.path)
            else:
                reader, writer = await asyncio.open_connection(url.hostname, url.port)
    except OSError as error:
        # asyncio's own words for a refusal are "Connect call failed".
        cause = os.strerror(error.errno or 0) if isinstance(error, ConnectionError) else None
        raise Unreachable(
            f"Cannot connect: {cause or error.strerror or 'no answer'}. "
            "Start the server, or correct its address."
        ) from None
    try:
        yield reader, writer
    finally:
        writer.transport.abort()  # `close` would wait for a server that has stopped reading


async def transcribe(call: Call, timeout_s: float) -> str:
    """Any failure is an `EdgelidError`."""
    async with connected(call.route.address) as (reader, writer):
        try:
            async for message in _messages(call):
                async with asyncio.timeout(timeout_s):
                    await async_write_event(message.event(), writer)
            async with asyncio.timeout(timeout_s):
                return await _answer(reader)
        except TimeoutError:
            raise api.EdgelidError(
                f"No answer in {timeout_s:g} s. Give the server more CPU, or raise timeout_s."
            ) from None
        except OSError:
            raise api.EdgelidError("The server hung up in mid-call. Check its log.") from None


async def _messages(call: Call) -> AsyncIterator[Eventable]:
    yield Transcribe(language=call.route.language)
    yield AudioStart(call.rate_hz, SAMPLE_BYTES, channels=1)
    async for chunk in call.chunks():
        yield AudioChunk(call.rate_hz, SAMPLE_BYTES, channels=1, audio=chunk)
    yield AudioStop()


async def _answer(reader: asyncio.StreamReader) -> str:
    refusal = None
    with suppress(Exception):  # the library trusts any JSON to be an event
        while not refusal and (event := await async_read_event(reader)):
            if Transcript.is_type(event.type):
                return Transcript.from_event(event).text.strip()
            if Error.is_type(event.type):
                refusal = Refused(
                    f"The server says {Error.from_event(event).text!r:.200}. Mend it."
                )
    raise refusal or api.EdgelidError(_NONSENSE)
