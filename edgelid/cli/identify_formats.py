"""The forms in which `identify` prints a decision."""

import heapq
import json
from collections.abc import Callable
from pathlib import Path

import click

from edgelid.decision import Decision
from edgelid.errors import EdgelidError
from edgelid.text.csv_rows import Cell, absolute_name, csv_line, is_listable
from edgelid.text.printable import printable

Format = Callable[[Path, Decision, bool], str | bytes]
"""Takes the file, a decision, and whether that is on one transmission. Gives whole lines."""

CSV_HEADER = b"path,language,start_s,end_s,labelled_by,status,confidence,seconds_by_language\n"
_MAX_SCORES_SHOWN = 5


def as_text(path: Path, decision: Decision, is_segment: bool) -> str:
    times = f"  {decision.start_s:.2f}-{decision.end_s:.2f} s" if is_segment else ""
    lines = [f"{click.format_filename(path)}{times}  {decision.summary()}"]
    for section in (decision.explanation or {}).values():
        lines += [f"    {label}: {_highest(value)}" for label, value in section.items()]
    return "".join(f"{printable(line)}\n" for line in lines)


def as_json_line(path: Path, decision: Decision, _is_segment: bool) -> str:
    return json.dumps({"source": click.format_filename(path), **decision.to_json()}) + "\n"


def as_manifest_row(path: Path, decision: Decision, is_segment: bool) -> bytes:
    if not is_listable(path):
        raise EdgelidError(f"A manifest cannot name {path}. Save the audio under a plain name.")
    # A manifest's row must have a label, so a doubtful one has the likeliest.
    label = decision.likeliest or decision.status.value
    span = [round(s, 2) if is_segment else None for s in (decision.start_s, decision.end_s)]
    confidence = round(decision.confidence, 4) if decision.probabilities else None
    answer: list[Cell] = [
        decision.status,
        confidence,
        decision.summary() if decision.seconds_by_language else "",
    ]
    return csv_line([absolute_name(path), label, *span, "model", *answer])


def as_audacity_label(_path: Path, decision: Decision, _is_segment: bool) -> str:
    return f"{decision.start_s:.6f}\t{decision.end_s:.6f}\t{decision.summary()}\n"


def _highest(scores: object) -> object:
    if not isinstance(scores, dict) or len(scores) <= _MAX_SCORES_SHOWN:
        return scores
    highest = dict(heapq.nlargest(_MAX_SCORES_SHOWN, scores.items(), key=lambda item: item[1]))
    return f"{highest} and {len(scores) - len(highest)} lower"
