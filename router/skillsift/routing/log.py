"""The opt-in log of routing decisions: one JSON object a line."""

import json
import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from skillsift.errors import StorageError
from skillsift.files import append_line
from skillsift.routing.selection import Selection


def record(path: Path, selection: Selection, history: Sequence[str]) -> None:
    decision = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "request": selection.request,
        "history": list(history),
        "outcome": selection.outcome,
        "matches": [
            {"name": match.name, "id": match.id, "score": round(match.score, 4)} for match in selection
        ],
    }
    try:
        append_line(path, json.dumps(decision, ensure_ascii=False))
    except StorageError as error:  # the caller still gets an answer
        logging.getLogger("skillsift").warning("%s", error)
