"""What one case got, and whether that passes."""

from dataclasses import dataclass, field

from skillsift.catalog.case import Case
from skillsift.routing.selection import Outcome

DEPTH = 10  # of a ranking


@dataclass(frozen=True)
class Decision:
    """Here and in its case, a skill goes by its name, or by its id where the name is shared."""

    case: Case
    outcome: Outcome
    selected: tuple[str, ...]  # what `route` gave
    ranked: tuple[str, ...]  # what `rank` gave
    scores: tuple[float, ...] = ()  # of the ranked skills; a callable has none
    confidence: float | None = None
    threshold: float | None = None
    learned: bool = False  # the router has seen the answer, so the case must pass and proves nothing
    seconds: float | None = field(default=None, compare=False)  # that a callable took

    @property
    def is_off_topic(self) -> bool:
        return self.case.kind == "negative" and not (self.case.expect or self.case.reject)

    @property
    def is_vague(self) -> bool:
        return self.case.kind == "boundary" and not (self.case.expect or self.case.reject)

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(name for name in self.case.expect if name not in self.selected)

    @property
    def is_clear(self) -> bool:
        return not (self.selected and self.selected[0] in self.case.reject)

    @property
    def is_hit(self) -> bool:
        return bool(self.ranked) and self.ranked[0] in self.case.expect

    @property
    def failure(self) -> str:
        """Why the case fails; "" if it passes."""
        if not self.is_clear:
            return f"{self.selected[0]} came first, and is rejected"
        if self.missing:
            return "; ".join(f"{name} was not selected ({self._place(name)})" for name in self.missing)
        if self.is_off_topic and self.selected:
            return f"no skill is needed, but {self.selected[0]} was selected"
        if self.is_vague and self.outcome == "match":
            return f"the request is vague, but {self.selected[0]} was a match"
        return ""

    @property
    def passed(self) -> bool:
        return not self.failure

    @property
    def grade(self) -> tuple[bool, bool]:
        """Orders two decisions on one case: passing counts first, then an expected skill in first place."""
        return self.passed, self.is_hit

    def _place(self, name: str) -> str:
        if name in self.ranked:
            return f"it ranks {self.ranked.index(name) + 1}"
        return f"it is not in the top {len(self.ranked)}" if self.ranked else "nothing was"
