"""What lint reports, and the score that it gives each skill."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

from skillsift.errors import counted
from skillsift.routing.rendering import html_table

Severity = Literal["error", "warning", "note"]

_COST = {"error": 30, "warning": 12, "note": 4}  # of 100 points, once for each rule that a skill breaks
_SHOWN = 10


class Rule(NamedTuple):
    severity: Severity
    remedy: str


RULES = {
    "unreadable": Rule("error", ""),
    "front-matter": Rule("error", "Correct the file: other hosts may skip it or read it otherwise."),
    "spec-name": Rule("error", "Give the skill and its folder one name, in lower case with single hyphens."),
    "spec-length": Rule("error", "Shorten it, and move the detail into the body."),
    "duplicate-name": Rule("error", "Rename one, or remove it: an agent cannot ask for either by name."),
    "missing-dependency": Rule("error", "Add that skill to the library, or correct the name."),
    "circular-dependency": Rule("error", "Remove one of the links."),
    "broken-example": Rule("error", "Correct the example, or the schema."),
    "conflict": Rule("warning", "Merge them, or say in each what sets it apart and what it is not for."),
    "greedy": Rule("warning", "Narrow its description and tags to what only this skill does."),
    "vague-description": Rule("warning", "Say what it does, to what, and when to use it, in users' words."),
    "common-tag": Rule("warning", "Drop the tag, or make it the skills' category."),
    "many-parameters": Rule("warning", "Split the skill, or give parameters defaults and remove them."),
    "nested-parameters": Rule("warning", "Flatten them: models fill in flat arguments more reliably."),
    "long-description": Rule("warning", "Keep what it does and when to use it; move the rest into the body."),
    "no-boundary": Rule("note", "Add `not_for`, or a sentence such as 'Not for scanned files.'"),
    "no-examples": Rule("note", "Add `examples` in users' words, or a cases.yaml beside it."),
    "long-body": Rule("note", "Move reference material into files under references/."),
    "snake-case-name": Rule("note", "Use hyphens if other hosts are to load it."),
    "extra-keys": Rule("note", "For strict hosts, keep them under `metadata`, as strings."),
}


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    skills: tuple[str, ...]  # names, or ids where a name is shared
    message: str
    remedy: str
    file: str = ""  # the first skill's
    details: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, rule: str, skills: Iterable[str], message: str, file: object, **details: Any) -> Finding:
        severity, remedy = RULES[rule]
        return cls(rule, severity, tuple(skills), message, remedy, str(file or ""), details)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "details"} | dict(self.details)


class Findings(Sequence[Finding]):
    """The worst first: by severity, then the closest conflicts, then the skills with the lowest scores."""

    def __init__(self, findings: Iterable[Finding], skills: Iterable[str]) -> None:
        found = list(findings)
        costs: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for finding in found:
            for skill in finding.skills:
                own = costs[skill]
                own[finding.rule] = max(own.get(finding.rule, 0), _COST[finding.severity])
        scores = {skill: max(100 - sum(costs[skill].values()), 0) for skill in skills}
        self.scores = dict(sorted(scores.items(), key=lambda item: item[1]))

        def place(finding: Finding) -> tuple[int, float, int]:
            lowest = min((scores.get(skill, 100) for skill in finding.skills), default=-1)
            return -_COST[finding.severity], -finding.details.get("likeness", 1), lowest

        self._findings = sorted(found, key=place)

    def __len__(self) -> int:
        return len(self._findings)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._findings)

    def __getitem__(self, place: Any) -> Any:
        return self._findings[place]

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(finding.severity for finding in self)
        return {severity: found[severity] for severity in get_args(Severity)}

    @property
    def summary(self) -> str:
        counts = [("skill", len(self.scores)), *self.counts.items()]
        skills, *found = (counted(count, noun) for noun, count in counts)
        return f"{skills}: {', '.join(found)}"

    def worst(self, count: int) -> list[Finding]:
        """The first `count`, with rules of one severity taking turns, so that no rule hides the others."""
        seen: Counter[tuple[str, str]] = Counter()
        turns = []
        for place, finding in enumerate(self):
            seen[finding.severity, finding.rule] += 1
            turns.append((-_COST[finding.severity], seen[finding.severity, finding.rule], place))
        return [self._findings[place] for place in sorted(turn[2] for turn in sorted(turns)[:count])]

    def as_dict(self) -> dict[str, Any]:
        findings = [finding.as_dict() for finding in self]
        return {"findings": findings, "counts": self.counts, "scores": self.scores}

    def __repr__(self) -> str:
        return f"<Findings on {self.summary}>"

    def _repr_html_(self) -> str:
        rows = [
            (each.severity, each.rule, ", ".join(each.skills[:5]), each.message, each.remedy)
            for each in self.worst(_SHOWN)
        ]
        return html_table(self.summary, ("severity", "rule", "skills", "finding", "remedy"), rows)
