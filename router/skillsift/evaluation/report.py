"""What an evaluation found. Only the decisions are made at once; all else is worked out when asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Diff
from skillsift.evaluation.measures import MEASURES, Metrics, metrics
from skillsift.routing.access import Access
from skillsift.routing.router import Router


class Report:
    def __init__(
        self,
        decisions: Iterable[Decision],
        *,
        k: int = 5,
        skipped: int = 0,
        router: Router | None = None,
        access: Access | None = None,
        seconds: Sequence[float] | None = None,
    ) -> None:
        self.decisions = list(decisions)  # in the order of the cases
        self.headline = [decision for decision in self.decisions if not decision.learned]
        self.learned = [decision for decision in self.decisions if decision.learned]
        self.k, self.skipped = k, skipped
        self._router, self._access, self._seconds = router, access, seconds

    @cached_property
    def metrics(self) -> Metrics:
        """Shares are in percent. A measure that has no cases is None."""
        return metrics(self.headline)

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """At 95%."""
        return {name: measure.interval(self.headline) for name, measure in MEASURES.items()}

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
    def by_kind(self) -> dict[str, "Report"]:
        return self._grouped(lambda decision: [decision.case.kind])

    @cached_property
    def by_skill(self) -> dict[str, "Report"]:
        """A case counts for each skill that it expects, or failing that for each that it rejects."""
        return self._grouped(lambda decision: decision.case.expect or decision.case.reject)

    def diff(self, before: "Report") -> Diff:
        """What changed since an earlier report."""
        return Diff(before.decisions, self.decisions)

    def _grouped(self, keys: Callable[[Decision], Iterable[str]]) -> dict[str, "Report"]:
        groups = defaultdict(list)
        for decision in self.headline:
            for key in dict.fromkeys(keys(decision)):
                groups[key].append(decision)
        return {
            key: Report(groups[key], k=self.k, router=self._router, access=self._access)
            for key in sorted(groups)
        }
