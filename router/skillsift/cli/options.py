"""Options that commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from skillsift.errors import InputError, did_you_mean
from skillsift.settings import Settings

if TYPE_CHECKING:
    from skillsift.routing.access import Access
    from skillsift.routing.router import Router

Json = Annotated[bool, Parameter(name="--json", help="Print JSON.")]


@Parameter(name="*", group="Library")
@dataclass(frozen=True)
class Library:
    skills: Annotated[
        tuple[str, ...] | None,
        Parameter(help="A folder, catalogue file, zip file or git URL. Repeatable."),
    ] = None
    model: Annotated[str | None, Parameter(help="A sentence-transformers model, by name or folder.")] = None
    endpoint: Annotated[str | None, Parameter(help="An OpenAI-compatible URL that serves the model.")] = None
    keywords_only: Annotated[bool | None, Parameter(help="Use no model.")] = None
    feedback: Annotated[Path | None, Parameter(help="A file of labelled requests to learn from.")] = None

    def settings(self, **overrides: object) -> Settings:
        return Settings.load(None, **asdict(self) | overrides)

    def router(self, **overrides: object) -> Router:
        """Commands that do not route pass `keywords_only=True`, and so need no model."""
        from skillsift.routing.router import Router

        return Router.load(settings=self.settings(**overrides))


DEFAULT_LIBRARY = Library()


def check_spelling(access: Access, router: Router) -> None:
    """A mistyped name in a flag would otherwise look like a library in which nothing fits."""
    for name in sorted({*(access.allow or ()), *access.enable}):
        if not ("*" in name or "?" in name or router.skills.rows(name)):
            router.skill(name)  # raises, with the nearest names
    for category in sorted(access.categories or ()):
        known = {record.category for record in router.skills.records}
        if category.casefold() not in map(str.casefold, known):
            remedy = did_you_mean(category, known) or "`skillsift list` shows the categories."
            raise InputError(f"No skill has the category {category!r}", remedy)
