"""What a model makes of a stretch of speech, before the policy turns it into an answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from edgelid.decision import Decision
from edgelid.engine.explanation import Tokens, explanation
from edgelid.engine.policy import Policy
from edgelid.model.stage_graph import Model
from edgelid.plugin.evidence import Probabilities, Scores


@dataclass(frozen=True)
class Verdict:
    model: Model
    scores: Mapping[str, Scores] = field(default_factory=dict)
    """By scorer. Empty if there was too little to hear."""
    tokens: Tokens | None = None
    """None unless an explanation is wanted."""

    @property
    def probabilities(self) -> Probabilities:
        return self.model.classify(self.scores) if self.scores else {}

    def pooled_with(self, later: "Verdict") -> "Verdict":
        if not (self.scores and later.scores):
            return self if self.scores else later
        scores = {name: own.pooled_with(later.scores[name]) for name, own in self.scores.items()}
        tokens = None if self.tokens is None else self.tokens + (later.tokens or [])
        return Verdict(self.model, scores, tokens)

    def decided(self, policy: Policy, start_s: float, end_s: float, final: bool) -> Decision:
        decision = policy.decide(self.probabilities, start_s, end_s, final)
        if self.tokens is None:
            return decision
        return replace(decision, explanation=explanation(self.model, self.scores, self.tokens))
