"""How all of a stream's transmissions are judged."""

from collections.abc import Callable
from dataclasses import dataclass

from edgelid.engine.policy import Policy
from edgelid.engine.verdict import Verdict
from edgelid.model.stage_graph import Model


@dataclass(frozen=True)
class Judging:
    model: Model
    policy: Policy
    provisional: bool
    explain: bool
    on_error: Callable[[Exception], None] | None = None
    on_final: Callable[[Verdict], None] | None = None
    """Gets the scores behind each final."""
    eager: bool = False
