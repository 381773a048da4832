"""Advice for a library's owner: lint, suggestions, feedback and replay."""

from skillsift.tuning.feedback import record_feedback

__all__ = ["record_feedback"]
