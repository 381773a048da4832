"""Changes to a skill that leave its files alone."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, field_validator

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, describe
from skillsift.files import read_data


class Edit(BaseModel):
    """`description` replaces the skill's own; `not_for` and `examples` add to what it has."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    add_tags: tuple[str, ...] = ()
    drop_tags: tuple[str, ...] = ()
    description: str | None = None
    not_for: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()

    @field_validator("add_tags", "drop_tags", "not_for", "examples", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value or ()

    @classmethod
    def of(cls, **changes: object) -> Edit:
        try:
            return cls.model_validate(changes)
        except ValidationError as error:
            raise InputError(describe(error), f"An edit takes: {', '.join(cls.model_fields)}.") from None

    def apply(self, skill: Skill) -> Skill:
        dropped = {tag.casefold() for tag in self.drop_tags}
        changes = {
            "description": skill.description if self.description is None else self.description,
            "tags": _joined(tuple(tag for tag in skill.tags if tag.casefold() not in dropped), self.add_tags),
            "not_for": _joined(skill.not_for, self.not_for),
            "examples": _joined(skill.examples, self.examples),
        }
        return skill.model_copy(update=changes)


def _joined(had: tuple[str, ...], added: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(had + added))


def read_overlay(path: Path) -> dict[str, Edit]:
    """An overlay file: a mapping from a skill's name or id to its edit."""
    try:
        return TypeAdapter(dict[str, Edit]).validate_python(read_data(path) or {})
    except ValidationError as error:
        remedy = f"Give each skill's name, and under it any of: {', '.join(Edit.model_fields)}."
        raise InputError(describe(error), remedy, path) from None
