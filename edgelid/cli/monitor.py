import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import click

from edgelid.cli.options import json_option
from edgelid.errors import EdgelidError
from edgelid_bridge import DEFAULT_BAUD, MAX_BAUD, MIN_BAUD

_EPOCH = datetime.fromtimestamp(0, UTC)
_MS_PER_DAY = 86_400_000
_COUNTERS = ("faults", "dropped", "shed")


@click.command()
@click.argument("port")
@json_option
@click.option(
    "--baud",
    type=click.IntRange(MIN_BAUD, MAX_BAUD),
    default=DEFAULT_BAUD,
    show_default=True,
    help="The line's speed.",
)
@click.option("--request-status", is_flag=True, help="Ask the box for its full status first.")
def monitor(port: str, as_json: bool, baud: int, request_status: bool) -> None:
    """Show what a console would receive on a serial port."""
    from edgelid_bridge.messages import printable

    with suppress(KeyboardInterrupt):
        for record in _received(port, baud, request_status):
            print(json.dumps(record) if as_json else printable(_plain_line(record)), flush=True)


def _received(name: str, baud: int, request_status: bool) -> Iterator[Mapping[str, Any]]:
    """Each message, and a record of each gap, restart and damaged frame."""
    from edgelid_bridge.continuity import Continuity
    from edgelid_bridge.frames import Damage, FrameReader, encode_frame
    from edgelid_bridge.messages import STATUS_REQUEST
    from edgelid_bridge.port import Port, PortError

    reader, continuity = FrameReader(), Continuity()
    try:
        with closing(Port(name, baud)) as port:
            click.echo(f"Monitoring {name} at {baud} baud. Ctrl-C stops.", err=True)
            if request_status:
                port.write(encode_frame(STATUS_REQUEST))
            while True:
                for frame in (
                    frame for data in port.read(wait=True) for frame in reader.feed(data)
                ):
                    if isinstance(frame, Damage):
                        yield {"type": "damaged", "reason": frame.value}
                    else:
                        yield from continuity.breaks_before(frame)
                        yield _rounded(frame)
    except PortError as error:
        raise EdgelidError(str(error)) from None


def _rounded(record: Mapping[str, Any]) -> dict[str, Any]:
    """The wire's 32-bit 0.993 would print as 0.9929999709129333."""
    rounded = dict(record)
    if "confidence" in record:
        rounded["confidence"] = round(record["confidence"], 4)
    if record.get("last_final"):
        rounded["last_final"] = _rounded(record["last_final"])
    return rounded


def _plain_line(record: Mapping[str, Any]) -> str:
    keys = defaultdict(str, record)
    label = keys["type"]
    match label:
        case "hello":
            text = f"channels: {keys['channel_count']}, languages: {' '.join(keys['languages'])}"
        case "decision":
            label = "final" if keys["final"] else "provisional"
            text = f"{keys['channel']}  {_outcome(record)}{'  late' if keys['late'] else ''}"
        case "heartbeat":
            counts = "".join(f", {key}: {keys[key]}" for key in _COUNTERS if keys[key])
            last = f", last {_outcome(keys['last_final'])}" if keys["last_final"] else ""
            text = f"{keys['channel']}  {keys['state']}{counts}{last}"
        case "fault":
            label = "cleared" if keys["cleared"] else "fault"
            text = f"{keys['component']}: {keys['message']}"
        case "gap":
            text = f"frames missed: {keys['missed']}"
        case "restart":
            text = "the box has a new boot id"
        case "damaged":
            text = f"{keys['reason']}; if this goes on, check the wiring and --baud"
        case _:
            text = ""
    return f"{keys['seq']:>5}  {label:<11}  {text}".rstrip()


def _outcome(outcome: Mapping[str, Any]) -> str:
    words = []
    if "transmission" in outcome:
        words.append(f"#{outcome['transmission']}")
    if "time_ms" in outcome:
        time_of_day = _EPOCH + timedelta(milliseconds=outcome["time_ms"] % _MS_PER_DAY)
        words.append(f"{time_of_day:%H:%M:%S}Z")
    words.append(outcome.get("language") or outcome.get("status", ""))
    if outcome.get("confidence"):
        words.append(f"{outcome['confidence']:.0%}")
    return " ".join(words)
