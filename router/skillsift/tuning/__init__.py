"""Advice for a library's owner: lint, suggestions, feedback and replay."""

from skillsift.tuning.feedback import record_feedback
from skillsift.tuning.findings import Finding, Findings
from skillsift.tuning.linting import lint
from skillsift.tuning.replaying import Replay, replay
from skillsift.tuning.saving import save_edit

__all__ = ["Finding", "Findings", "Replay", "lint", "record_feedback", "replay", "save_edit"]
