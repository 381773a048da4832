"""Advice for a library's owner: lint, suggestions, feedback and replay."""

from skillsift.routing.calibration import Calibration
from skillsift.tuning.feedback import record_feedback
from skillsift.tuning.findings import Finding, Findings
from skillsift.tuning.linting import lint
from skillsift.tuning.mapping import library_map
from skillsift.tuning.replaying import Replay, replay
from skillsift.tuning.saving import save_edit
from skillsift.tuning.suggesting import suggest
from skillsift.tuning.suggestions import Suggestions

__all__ = [
    "Calibration",
    "Finding",
    "Findings",
    "Replay",
    "Suggestions",
    "library_map",
    "lint",
    "record_feedback",
    "replay",
    "save_edit",
    "suggest",
]
