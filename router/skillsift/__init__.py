"""Pick the few skills that an LLM agent needs for a request, or none."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow the prompt hook
if TYPE_CHECKING:
    from skillsift.catalog.case import Case
    from skillsift.catalog.cases import load_cases
    from skillsift.catalog.functions import skill
    from skillsift.catalog.skill import Skill
    from skillsift.errors import Problem, SkillsiftError
    from skillsift.evaluation import Report, evaluate
    from skillsift.routing.access import Access
    from skillsift.routing.router import Router
    from skillsift.routing.selection import Match, Selection
    from skillsift.settings import Settings
    from skillsift.tuning import lint, record_feedback, suggest

_HOMES = {
    "Access": "routing.access",
    "Case": "catalog.case",
    "Match": "routing.selection",
    "Problem": "errors",
    "Report": "evaluation",
    "Router": "routing.router",
    "Selection": "routing.selection",
    "Settings": "settings",
    "Skill": "catalog.skill",
    "SkillsiftError": "errors",
    "evaluate": "evaluation",
    "lint": "tuning",
    "load_cases": "catalog.cases",
    "record_feedback": "tuning",
    "skill": "catalog.functions",
    "suggest": "tuning",
}

__all__ = [
    "Access",
    "Case",
    "Match",
    "Problem",
    "Report",
    "Router",
    "Selection",
    "Settings",
    "Skill",
    "SkillsiftError",
    "evaluate",
    "lint",
    "load_cases",
    "record_feedback",
    "skill",
    "suggest",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'skillsift' has no attribute {name!r}")
    return getattr(import_module(f"skillsift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
