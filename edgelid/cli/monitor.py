import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

import click

from edgelid.cli.monitor_lines import plain_line
from edgelid.cli.options import json_option
from edgelid.errors import EdgelidError
from edgelid_bridge import DEFAULT_BAUD, MAX_BAUD, MIN_BAUD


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
            print(json.dumps(record) if as_json else printable(plain_line(record)), flush=True)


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
