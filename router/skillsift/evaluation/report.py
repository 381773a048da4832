"""What an evaluation found. Only the decisions are made at once; all else is worked out when asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from skillsift.errors import UnknownSkillError
from skillsift.evaluation import baselines, costs, exports, summaries, thresholds
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Diff
from skillsift.evaluation.measures import MEASURES, Metrics, metrics
from skillsift.evaluation.plots import Plots
from skillsift.evaluation.tables import data_frame
from skillsift.files import replacing
from skillsift.routing.access import Access
from skillsift.routing.router import Router
from skillsift.routing.selection import Match

if TYPE_CHECKING:
    from pandas import DataFrame

_EXPLAINED = 5  # skills, for one decision


class Report:
    """The decisions on some cases. Categories, evidence and costs also need the router."""

    def __init__(
        self,
        decisions: Iterable[Decision],
        *,
        k: int = 5,
        skipped: int = 0,
        router: Router | None = None,
        access: Access | None = None,
    ) -> None:
        self.decisions = list(decisions)  # in the order of the cases
        self.headline = [decision for decision in self.decisions if not decision.learned]
        self.learned = [decision for decision in self.decisions if decision.learned]
        self.k, self.skipped = k, skipped
        self._library, self._access = router, access
        # A callable only borrows a router's skills: that router's evidence and costs are not its own.
        self._router = router if self.decisions and self.decisions[0].confidence is not None else None

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A baseline that `save` or `skillsift eval --json` wrote."""
        saved = baselines.read_baseline(Path(path).expanduser())
        return cls(saved.decisions, k=saved.k, skipped=saved.skipped)

    @cached_property
    def metrics(self) -> Metrics:
        """Shares are in percent. A measure that has no cases is None."""
        return metrics(self.headline)

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """At 95%."""
        return {name: measure.interval(self.headline) for name, measure in MEASURES.items()}

    @cached_property
    def counts(self) -> dict[str, int]:
        """The cases behind each measure."""
        return {name: sum(map(bool, map(each.applies, self.headline))) for name, each in MEASURES.items()}

    @cached_property
    def failures(self) -> list[Decision]:
        """Those that the router has learned from come first."""
        return [decision for decision in (*self.learned, *self.headline) if not decision.passed]

    @cached_property
    def misses(self) -> list[Decision]:
        """Cases that pass, although another skill comes before the expected ones."""
        return [each for each in self.headline if each.case.expect and each.passed and not each.is_hit]

    @cached_property
    def confusions(self) -> list[tuple[str, str, int]]:
        """An expected skill, the one that ranked first instead, and how often; the commonest first."""
        wrong = (each for each in self.headline if each.ranked and not each.is_hit)
        pairs = Counter((name, each.ranked[0]) for each in wrong for name in each.case.expect)
        return [(expected, first, count) for (expected, first), count in pairs.most_common()]

    @cached_property
    def by_kind(self) -> dict[str, Report]:
        return self._grouped(lambda decision: [decision.case.kind])

    @cached_property
    def by_skill(self) -> dict[str, Report]:
        """A case counts for each skill that it expects, or failing that for each that it rejects."""
        return self._grouped(_subjects)

    @cached_property
    def by_category(self) -> dict[str, Report]:
        if self._library is None:
            return {}
        library = self._library.skills
        return self._grouped(
            lambda each: filter(
                None, (library.records[library.row(name)].category for name in _subjects(each))
            )
        )

    @cached_property
    def uncovered(self) -> list[str]:
        """The skills that no case expects."""
        if self._library is None:
            return []
        library = self._library.skills
        labels = {library.label(record.id) for record in library.records if record.tier != "always"}
        return sorted(labels.difference(*(decision.case.expect for decision in self.decisions)))

    @cached_property
    def latency(self) -> costs.Latency | None:
        """Asking for a router's empties its caches, so the next evaluation embeds its requests again."""
        if self._router:
            return costs.time_routing(
                self._router, [each.case for each in self.decisions], self.k, self._access
            )
        seconds = [each.seconds for each in self.decisions if each.seconds is not None]
        return costs.Latency.of(seconds, "as called, with any caches of its own") if seconds else None

    @cached_property
    def tokens(self) -> costs.Tokens | None:
        cases = [decision.case for decision in self.decisions]
        return costs.count_tokens(self._router, cases, self.k, self._access) if self._router else None

    @property
    def plots(self) -> Plots:
        return Plots(self)

    def evidence(self, decision: Decision) -> list[Match]:
        """The standing of the first skill and of the expected ones, the missing before the others."""
        if self._router is None:
            return []
        case, matches = decision.case, []
        for name in list(dict.fromkeys(decision.ranked[:1] + decision.missing + case.expect))[:_EXPLAINED]:
            with suppress(UnknownSkillError):  # one that the allow-list hides
                matches.append(
                    self._router.explain(case.request, name, history=case.history, access=self._access)
                )
        return matches

    def diff(self, before: Report | str | Path) -> Diff:
        """What changed since an earlier report, or since a saved baseline."""
        earlier = before if isinstance(before, Report) else Report.load(before)
        return Diff(earlier.decisions, self.decisions)

    def breaches(
        self,
        at_least: thresholds.Limits | None = None,
        at_most: thresholds.Limits | None = None,
        diff: Diff | None = None,
    ) -> list[str]:
        """Why CI should fail: unmet thresholds, and must-pass cases. With `diff`, "lost" is a measure."""
        return thresholds.breaches(self, at_least or {}, at_most or {}, diff)

    def as_dict(self) -> dict[str, Any]:
        return exports.report_record(self)

    def frame(self) -> DataFrame:
        """One row for each case."""
        return data_frame([exports.decision_row(decision) for decision in self.decisions])

    def save(self, path: str | Path) -> None:
        """Write a baseline."""
        _write(path, baselines.baseline_text(self))

    def save_junit(self, path: str | Path, breaches: Sequence[str] = ()) -> None:
        _write(path, exports.junit(self, breaches))

    def save_html(
        self,
        path: str | Path,
        *,
        diff: Diff | None = None,
        breaches: Sequence[str] = (),
        others: Mapping[str, Report] | None = None,
    ) -> None:
        """Write one self-contained page."""
        from skillsift.evaluation.page import page

        _write(path, page(self, diff, breaches, others or {}))

    def __str__(self) -> str:
        return summaries.report_text(self)

    def __repr__(self) -> str:
        shown = "".join(f" {name}={value:.1f}" for name, value in self.metrics.items() if value is not None)
        return f"<Report of {len(self.headline):,} cases{shown}>"

    def _repr_html_(self) -> str:
        return summaries.report_html(self)

    def _grouped(self, keys: Callable[[Decision], Iterable[str]]) -> dict[str, Report]:
        groups = defaultdict(list)
        for decision in self.headline:
            for key in dict.fromkeys(keys(decision)):
                groups[key].append(decision)
        return {
            key: Report(groups[key], k=self.k, router=self._library, access=self._access)
            for key in sorted(groups)
        }


def _subjects(decision: Decision) -> tuple[str, ...]:
    return decision.case.expect or decision.case.reject


def _write(path: str | Path, text: str) -> None:
    with replacing(Path(path).expanduser()) as stream:
        stream.write(text.encode(errors="replace"))
