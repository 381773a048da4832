"""Cases and a router in, a report out."""

from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Diff
from skillsift.evaluation.harness import evaluate
from skillsift.evaluation.report import Report
from skillsift.evaluation.summaries import compare

__all__ = ["Decision", "Diff", "Report", "compare", "evaluate"]
