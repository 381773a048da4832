"""The library through MCP's Skills extension, which serves only skills that follow the Agent Skills spec."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from mcp.extensions.skills.catalog import SkillCatalog, SkillDefinition
from mcp.extensions.skills.types import MAX_RESOURCES_PER_SKILL, MAX_TOTAL_SIZE, is_skill_name

from skillsift.catalog.discovery import MANIFESTS
from skillsift.catalog.naming import tool_name
from skillsift.catalog.skill import Skill
from skillsift.index.library import Library
from skillsift.routing.access import Access, Eligibility
from skillsift.routing.router import Router
from skillsift.serving.mcp.bundle import bundled_files
from skillsift.settings import Settings

MAX_LISTED = 100

_LONGEST_DESCRIPTION = 1024
_TYPED_KEYS = {"license", "allowed-tools", "compatibility", "metadata"}  # hosts refuse other shapes of these


def uri(skill: Skill, library: Library) -> str:
    return f"skill://{_slug(skill.name, skill.id, library)}/SKILL.md"


def catalog(router: Router, access: Access, wanted: str | None) -> SkillCatalog:
    """The one skill that the URI `wanted` lies in, or without a URI the skills to list."""
    library = router.skills
    eligibility = Eligibility(library, access)
    if wanted is None:
        # A host puts what is listed into every prompt, which for a large library is what routing avoids.
        rows = [
            *eligibility.always,
            *(eligibility.rows.tolist() if len(eligibility.rows) <= MAX_LISTED else ()),
        ]
    else:
        row = _rows(library).get(wanted.removeprefix("skill://").partition("/")[0])
        rows = [row] if row is not None and eligibility.visible[row] else []
    return SkillCatalog(*(_definition(library[row], library, router.settings) for row in rows))


def _slug(name: str, skill_id: str, library: Library) -> str:
    if is_skill_name(name) and len(library.rows(name)) == 1:
        return name
    return re.sub(r"[_-]+", "-", tool_name(name, skill_id, unique=False).lower()).strip("-")


@lru_cache(1)
def _rows(library: Library) -> dict[str, int]:
    return {_slug(record.name, record.id, library): row for row, record in enumerate(library.records)}


def _definition(skill: Skill, library: Library, settings: Settings) -> SkillDefinition:
    """SKILL.md is written anew, so that every layout and encoding is served, in its last good version."""
    files = dict(_contents(skill, settings))
    fields = dict(skill.front_matter)
    if isinstance(metadata := fields.get("metadata"), dict):  # the spec allows only text there
        fields["metadata"] = {
            key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in metadata.items()
        }
    locked = {"disable-model-invocation": True} if skill.tier == "manual" else {}

    def define(kept: set[str]) -> SkillDefinition:
        return SkillDefinition(
            name=_slug(skill.name, skill.id, library),
            description=(skill.description or skill.name)[:_LONGEST_DESCRIPTION],
            instructions=skill.body or skill.description,
            files=files,
            frontmatter={key: value for key, value in fields.items() if key in kept} | locked,
        )

    keys = fields.keys() - {"name", "description"}
    for kept in (keys, keys - _TYPED_KEYS):
        with suppress(ValueError):
            return define(kept)
    return define(set())


def _contents(skill: Skill, settings: Settings) -> Iterator[tuple[str, bytes]]:
    """As many of the skill's other files as the extension's limits allow."""
    room = MAX_TOTAL_SIZE - len(skill.model_dump_json(include={"body", "front_matter"}).encode())
    files = [each for each in bundled_files(skill, settings).items() if each[0].lower() not in MANIFESTS]
    for name, path in files[: MAX_RESOURCES_PER_SKILL - 1]:
        with suppress(OSError):  # deleted meanwhile, or unreadable
            if (size := path.stat().st_size) <= room:
                room -= size
                yield name, path.read_bytes()
