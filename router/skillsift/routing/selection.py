"""What a request gets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, overload

from skillsift.catalog.skill import Skill
from skillsift.index.library import Library
from skillsift.routing import rendering
from skillsift.routing.access import Eligibility
from skillsift.routing.evidence import Evidence

Outcome = Literal["match", "unclear", "none"]


@dataclass(frozen=True)
class Match:
    name: str
    id: str
    score: float  # the chance that the request needs this skill
    _row: int = field(repr=False, compare=False)
    _library: Library = field(repr=False, compare=False)
    _explain: Callable[[], Evidence] = field(repr=False, compare=False)

    @property
    def skill(self) -> Skill:
        return self._library[self._row]

    @cached_property
    def evidence(self) -> Evidence:
        return self._explain()

    def as_dict(self, *, explain: bool = False) -> dict[str, Any]:
        skill = self.skill
        facts = {
            "name": self.name,
            "score": round(self.score, 4),
            "id": self.id,
            "description": skill.description,
        }
        return facts | {"evidence": self.evidence.as_dict()} if explain else facts


class Category(NamedTuple):
    name: str
    confidence: float


@dataclass(frozen=True, repr=False)
class Selection(Sequence[Match]):
    """The matches, best first. It is empty, and so false, when nothing fits."""

    request: str
    outcome: Outcome
    matches: tuple[Match, ...]
    confidence: float  # the chance that the request needs some skill of this library
    threshold: float  # the confidence below which the router abstains
    reason: str
    _library: Library = field(compare=False)
    _eligibility: Eligibility = field(compare=False)
    _others: Callable[[], list[Match]] = field(compare=False)

    def __len__(self) -> int:
        return len(self.matches)

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    @overload
    def __getitem__(self, place: int) -> Match: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[Match, ...]: ...
    def __getitem__(self, place: int | slice) -> Match | tuple[Match, ...]:
        return self.matches[place]

    @property
    def names(self) -> list[str]:
        return [match.name for match in self.matches]

    @property
    def always(self) -> tuple[Skill, ...]:
        """The skills that are in every prompt, whatever the outcome."""
        return tuple(self._library[row] for row in self._eligibility.always)

    @cached_property
    def passed_over(self) -> tuple[Match, ...]:
        """The best candidates that were not chosen. Their evidence says why."""
        return tuple(self._others())

    @property
    def category(self) -> Category | None:
        """The category with most of the matches' weight, for callers who route in two steps."""
        weights: defaultdict[str, float] = defaultdict(float)
        for match in self.matches:
            weights[self._library.records[match._row].category] += match.score
        total = max(sum(weights.values()), 1.0)
        best = max(filter(None, weights), key=weights.__getitem__, default=None)
        return Category(best, weights[best] / total) if best else None

    def prompt(self, budget: int | None = None, *, instructions: bool = False) -> rendering.Prompt:
        """The block for a system prompt, within `budget` tokens; with each skill's body if `instructions`."""
        skills = [*self.always, *(match.skill for match in self.matches)]
        return rendering.prompt(
            skills, self.outcome == "unclear", budget, instructions, self._eligibility.listing
        )

    def tools(self, api: rendering.Api = "openai") -> list[dict[str, Any]]:
        """Tool definitions. `Router.skill` takes a tool's name back to its skill."""
        rows = [*self._eligibility.always, *(match._row for match in self.matches)]
        return [rendering.tool(self._library[row], self._library.tool_name(row), api) for row in rows]

    def as_dict(self, *, explain: bool = False) -> dict[str, Any]:
        category = self.category
        facts = {
            "outcome": self.outcome,
            "matches": [match.as_dict(explain=explain) for match in self.matches],
            "always": [skill.name for skill in self.always],
            "category": category and {"name": category.name, "confidence": round(category.confidence, 4)},
            "confidence": round(self.confidence, 4),
            "threshold": self.threshold,
            "reason": self.reason,
        }
        if explain:
            facts["passed_over"] = [match.as_dict(explain=True) for match in self.passed_over]
        return facts

    def __repr__(self) -> str:
        scores = "".join(f" {match.name}={match.score:.2f}" for match in self.matches)
        return f"<Selection {self.outcome}{scores}>"

    def _repr_html_(self) -> str:
        rows = [
            (match.name, f"{match.score:.2f}", ", ".join(match.evidence.terms), match.evidence.passage)
            for match in self.matches
        ]
        caption = f"{self.request[:200]} → {self.outcome}: {self.reason}"
        return rendering.html_table(caption, ("skill", "score", "shared words", "nearest passage"), rows)
