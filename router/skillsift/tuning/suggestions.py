"""What `suggest` found: the changes, the evidence for them, and how to keep them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from skillsift.catalog.overlay import Edit
from skillsift.errors import counted
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Change, Diff
from skillsift.routing.calibration import Calibration
from skillsift.routing.rendering import html_table
from skillsift.routing.router import Router
from skillsift.tuning.edits import Edits
from skillsift.tuning.saving import Revision, calibration_revision, revisions, write
from skillsift.tuning.vetting import is_lost

_MEASURES = ("hit1", "recall5", "kept", "quiet", "clear")
_SHOWN = 30  # skills, in a notebook


class Step(NamedTuple):
    """One kind of suggestion, and what it added on unseen cases to the kinds before it."""

    kind: str
    is_kept: bool
    gain: Diff


@dataclass(frozen=True, repr=False)
class Suggestions:
    original: Router
    router: Router  # with every suggestion in force
    edits: Edits
    calibration: Calibration | None
    steps: list[Step]
    gain: Diff  # cross-validated: on each case, from suggestions made without it
    seen: tuple[Sequence[Decision], Sequence[Decision]]  # on the cases themselves, before and after

    def __bool__(self) -> bool:
        return bool(self.edits or self.calibration)

    def diff(self, *, overlay: bool = False) -> str:
        """What `save` would change, as a unified diff."""
        return "\n".join(each.diff(self.original.settings.project) for each in self._revisions(overlay))

    def save(self, *, overlay: bool = False) -> list[Path]:
        """Edit the skills' files, or with `overlay` the overlay alone, and give the files that changed."""
        return write(self.original, self._revisions(overlay))

    def _revisions(self, overlay: bool) -> list[Revision]:
        planned = revisions(self.original, self.edits, overlay=overlay)
        if self.calibration:
            planned.append(calibration_revision(self.original.settings.calibration, self.calibration))
        return planned

    def evidence(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """A table's header and rows: each kind's gain in points on unseen cases, then that of all."""
        measures = [name for name in _MEASURES if name in self.gain.metrics]

        def row(title: str, gain: Diff) -> tuple[str, ...]:
            shifts = (f"{gain.metrics[name].delta:+.1f}" for name in measures)
            return title, str(len(gain.won)), str(len(gain.lost)), *shifts

        rows = [row(step.kind + ("" if step.is_kept else " (withheld)"), step.gain) for step in self.steps]
        return ("on unseen cases", "won", "lost", *measures), [*rows, row("all", self.gain)] if rows else []

    @property
    def summary(self) -> str:
        before, after = (sum(map(_is_wrong, decisions)) for decisions in self.seen)
        wrong = f"{before:,} of {len(self.seen[0]):,} cases fail or have the wrong skill first"
        if not self:
            return f"Nothing to suggest: {wrong}{', and no change mends them without harm' * bool(before)}."
        lost = f", and {len(self.lost):,} are worse than before" if self.lost else ""
        return f"{wrong}. With these changes, learned from them, that is {after:,}{lost}. {self._verdict()}"

    @property
    def lost(self) -> list[Change]:
        """The given cases that are worse for the changes. A calibration trades some for others."""
        return list(filter(is_lost, map(Change, *self.seen, strict=True)))

    def _verdict(self) -> str:
        won, lost, hit1 = len(self.gain.won), len(self.gain.lost), self.gain.metrics.get("hit1")
        if not won + lost:
            return (
                "No unseen case is won or lost: it takes more cases to show whether they help beyond these."
            )
        shift = f"hit1 goes from {hit1.before:.1f} to {hit1.after:.1f}, with " if hit1 else ""
        chance = "is more than chance" if self.gain.significant else "could be chance"
        return f"On unseen cases, {shift}{won:,} won and {lost:,} lost, which {chance}."

    def as_dict(self) -> dict[str, Any]:
        return {
            "edits": {name: edit.model_dump(exclude_defaults=True) for name, edit in self.edits.items()},
            "calibration": self.calibration and self.calibration.model_dump(),
            "gain": _facts(self.gain),
            "lost": [change.case.request for change in self.lost],
            "steps": [{"kind": kind, "kept": kept, "gain": _facts(gain)} for kind, kept, gain in self.steps],
            "summary": self.summary,
        }

    def __repr__(self) -> str:
        return f"<Suggestions for {counted(len(self.edits), 'skill')}. {self.summary}>"

    def _repr_html_(self) -> str:
        rows = [
            (name, *change) for name, edit in list(self.edits.items())[:_SHOWN] for change in _changes(edit)
        ]
        if self.calibration:
            rows.append(("(all)", "calibration", str(self.calibration)))
        caption = (
            f"Edits for the first {_SHOWN} of {len(self.edits):,} skills" if len(self.edits) > _SHOWN else ""
        )
        return html_table(caption, ("skill", "change", ""), rows) + html_table(self.summary, *self.evidence())


def _is_wrong(decision: Decision) -> bool:
    return not decision.passed or (bool(decision.case.expect) and not decision.is_hit)


def _changes(edit: Edit) -> list[tuple[str, str]]:
    return [(name.replace("_", " "), " · ".join(items)) for name, items in edit if items]


def _facts(gain: Diff) -> dict[str, Any]:
    shifts = {
        name: {"before": round(shift.before, 2), "after": round(shift.after, 2)}
        for name, shift in gain.metrics.items()
    }
    return {
        "cases": len(gain.common),
        "won": len(gain.won),
        "lost": len(gain.lost),
        "p": gain.p,
        "metrics": shifts,
    }
