"""From failing cases to suggestions, each kind measured on cases that it did not learn from.

The whole procedure runs once on all the cases, which gives the suggestions, and once more for each fold
without that fold's cases, which gives the figures.
"""

from collections.abc import Callable, Iterable, Sequence

from xxhash import xxh3_64_intdigest

from skillsift.errors import InputError
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Diff
from skillsift.evaluation.harness import Cases, evaluate
from skillsift.progress import working
from skillsift.routing.calibration import Calibration
from skillsift.routing.feedback import wording
from skillsift.routing.router import Router
from skillsift.tuning.edits import Edits, combined
from skillsift.tuning.fitting import Fitting, merits
from skillsift.tuning.proposals import Boundaries, Examples, Proposer, Tags
from skillsift.tuning.suggestions import Step, Suggestions
from skillsift.tuning.vetting import Run, decide_again, vetted

_PROPOSERS: dict[str, type[Proposer]] = {"tags": Tags, "examples": Examples, "not-for": Boundaries}
KINDS = (*_PROPOSERS, "calibration")


def suggest(
    router: Router,
    cases: Cases | None = None,
    *,
    only: str | Iterable[str] = KINDS,
    folds: int = 5,
    progress: bool = False,
) -> Suggestions:
    """Changes that mend failing cases. No file is touched. Without `cases`, the skills' own serve."""
    kinds = {only} if isinstance(only, str) else set(only)
    for kind in kinds.difference(KINDS):
        raise InputError(f"{kind!r} is not a kind of suggestion", f"Use any of: {', '.join(KINDS)}.")
    if folds < 2:
        raise InputError(f"folds is {folds}", "Give 2 or more, so that some cases can be held out.")
    tuning = _Tuning(router, evaluate(router, cases).decisions, folds)
    with working(progress, "Trying suggestions", len(kinds) * (len(tuning.folds) + 1)) as advance:
        for kind in filter(kinds.__contains__, _PROPOSERS):
            tuning.try_edits(kind, advance)
        if "calibration" in kinds:  # last, because edits shift the scores that it is fitted to
            tuning.try_calibration()
            advance(len(tuning.folds) + 1)
    return Suggestions(
        router,
        tuning.whole.router,
        tuning.edits,
        tuning.calibration,
        tuning.steps,
        gain=Diff(tuning.start, tuning.unseen),
        seen=(tuning.start, tuning.whole.decisions),
    )


def _edited(run: Run, kind: str) -> tuple[Run, Edits]:
    return vetted(_PROPOSERS[kind](run.router, run.decisions), run.decisions)


class _Tuning:
    def __init__(self, router: Router, decisions: list[Decision], folds: int) -> None:
        self.start = self.unseen = decisions  # `unseen` has each case from the run that held it out
        self.fold_of = _folds(decisions, folds)
        self.whole = Run(router, decisions)
        self.folds = [
            Run(router, [decisions[place] for place in self._outside(fold)])
            for fold in range(max(self.fold_of, default=0) + 1)
        ]
        self.edits: Edits = {}
        self.calibration: Calibration | None = None
        self.steps: list[Step] = []

    def try_edits(self, kind: str, advance: Callable[[int], None]) -> None:
        whole, edits = _edited(self.whole, kind)
        advance(1 if edits else 1 + len(self.folds))
        if not edits:
            return
        folds = []
        for fold in self.folds:
            folds.append(_edited(fold, kind)[0])
            advance(1)
        if self._accepts(kind, [fold.router for fold in folds]):
            self.whole, self.folds, self.edits = whole, folds, combined(self.edits, edits)

    def try_calibration(self) -> None:
        start = self.whole.router.calibration
        fitting = Fitting(
            start,
            self.unseen,
            lambda tried: self._held_out([fold.router.calibrated(tried) for fold in self.folds]),
        )
        if not (best := fitting.best(range(len(self.start)))):
            return
        routers = [
            run.router.calibrated(fitting.best(self._outside(fold)) or start)
            for fold, run in enumerate(self.folds)
        ]
        if self._accepts("calibration", routers):
            router = self.whole.router.calibrated(best)
            self.whole, self.calibration = Run(router, decide_again(router, self.start)), best

    def _accepts(self, kind: str, routers: list[Router]) -> bool:
        """A kind of suggestion is withheld if it loses unseen cases, and wins no more than it loses."""
        unseen = self._held_out(routers)
        gain = Diff(self.unseen, unseen)
        is_kept = not gain.lost or bool(merits(unseen).sum() > merits(self.unseen).sum())
        self.steps.append(Step(kind, is_kept, gain))
        if is_kept:
            self.unseen = unseen
        return is_kept

    def _held_out(self, routers: list[Router]) -> list[Decision]:
        by_fold = [
            iter(
                decide_again(
                    router, [each for each, own in zip(self.start, self.fold_of, strict=True) if own == fold]
                )
            )
            for fold, router in enumerate(routers)
        ]
        return [next(by_fold[fold]) for fold in self.fold_of]

    def _outside(self, fold: int) -> list[int]:
        return [place for place, own in enumerate(self.fold_of) if own != fold]


def _folds(decisions: Sequence[Decision], count: int) -> list[int]:
    """Each skill's cases are dealt round the folds. Copies of a request stay together, or they would leak."""
    labels = {wording(each.case.request): each.case.expect for each in decisions}
    order = sorted(labels, key=lambda key: (labels[key], xxh3_64_intdigest(key[0].encode())))
    fold_of = {key: place % count for place, key in enumerate(order)}
    return [fold_of[wording(each.case.request)] for each in decisions]
