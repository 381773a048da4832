"""Combining edits."""

from collections.abc import Mapping

from skillsift.catalog.overlay import Edit
from skillsift.catalog.skill import Skill

Edits = dict[str, Edit]  # by the skill's label


def combined(earlier: Mapping[str, Edit], later: Mapping[str, Edit]) -> Edits:
    return {**earlier, **{name: _merged(earlier.get(name, Edit()), edit) for name, edit in later.items()}}


def _merged(earlier: Edit, later: Edit) -> Edit:
    """One edit that does what the two do in turn."""
    as_skill = Skill(
        name="edit", description="", tags=earlier.add_tags, not_for=earlier.not_for, examples=earlier.examples
    )
    both = later.apply(as_skill)
    return Edit(
        add_tags=both.tags,
        drop_tags=tuple(dict.fromkeys(earlier.drop_tags + later.drop_tags)),
        description=earlier.description if later.description is None else later.description,
        not_for=both.not_for,
        examples=both.examples,
    )
