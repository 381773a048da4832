"""A report's decisions as plain JSON, for a later run to diff against. Old formats must stay readable."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from skillsift.errors import InputError, describe
from skillsift.evaluation.decision import Decision
from skillsift.files import parse_json, read_text

if TYPE_CHECKING:
    from skillsift.evaluation.report import Report

FORMAT = 1

_SAVE_AGAIN = "Make one with `skillsift eval --save FILE`."


class Baseline(BaseModel):
    k: int
    skipped: int = 0
    decisions: list[Decision]


def decision_record(decision: Decision) -> dict[str, Any]:
    record: dict[str, Any] = {
        "case": decision.case.model_dump(mode="json", exclude_defaults=True),
        "outcome": decision.outcome,
        "selected": list(decision.selected),
        "ranked": list(decision.ranked),
        "learned": decision.learned,
    }
    if decision.confidence is not None:
        scores = [round(score, 4) for score in decision.scores]
        record |= {"scores": scores, "confidence": decision.confidence, "threshold": decision.threshold}
    return record


def baseline_text(report: Report) -> str:
    """One decision a line, so that version control shows which ones changed."""
    head = json.dumps({"format": FORMAT, "k": report.k, "skipped": report.skipped, "metrics": report.metrics})
    lines = ",\n".join(json.dumps(decision_record(each), ensure_ascii=False) for each in report.decisions)
    return f'{head[:-1]}, "decisions": [\n{lines}\n]}}\n'


def read_baseline(path: Path) -> Baseline:
    data = parse_json(read_text(path), path)
    if not isinstance(data, dict) or not isinstance(data.get("format"), int) or "decisions" not in data:
        raise InputError("is not a baseline", _SAVE_AGAIN, path)
    if data["format"] > FORMAT:
        raise InputError(
            f"has format {data['format']}, and {FORMAT} is the newest known", "Upgrade skillsift.", path
        )
    try:
        return Baseline.model_validate(data)
    except ValidationError as error:
        raise InputError(f"is damaged ({describe(error)[:200]})", _SAVE_AGAIN, path) from None
