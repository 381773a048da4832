"""A catalogue file: many skills as records, or as OpenAI, Anthropic or MCP tool definitions."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from skillsift.catalog.discovery import Entry
from skillsift.catalog.fields import Fields, as_text, normal_keys
from skillsift.catalog.folders import default_category
from skillsift.catalog.schemas import SCHEMA_KEYS, table_schema
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, LimitError, Problem
from skillsift.files import parse_json, parse_json_lines, parse_yaml, read_text

_LISTS = ("skills", "tools", "functions")
_REMEDY = "Write a list of records, each with a 'name' and a 'description'."
_FOREIGN_KEYS = {"color", "file", "location", "path"}  # issue labels, and listings of skills kept elsewhere
_CATALOGUE_START = re.compile(
    r"""\s*+(?:#.*+\s*+|---\s++)*+(?:(?:\[\s*+\{|-)\s*+"?(?:name|type|description)|\{?\s*+"?(?:skills|tools))"?:"""
)


def skill_from_tool(definition: dict[str, Any]) -> Skill:
    """A skill from a catalogue record, or from an OpenAI, Anthropic or MCP tool definition."""
    record = _unwrapped(definition)
    fields = Fields(record)
    values = fields.declared()
    if not values["name"]:
        raise InputError("has no name", _REMEDY)
    body = fields.text("body")
    values["input_schema"] = values["input_schema"] or table_schema(body)
    values["description"] = values["description"] or fields.text("title")
    if not values["description"]:
        values["repairs"] += ("it has no description",)
    written = {key: value for key, value in record.items() if key != "body" and not _is_schema_key(key)}
    return Skill(**values, body=body, front_matter=written)


def read_catalogue(entry: Entry) -> tuple[list[Skill], list[Problem]]:
    """A file that was only come across in a folder is passed over unless it plainly is a catalogue."""
    path, text = Path(entry.path), ""
    try:
        text = read_text(path)
        is_jsonl = path.suffix.lower() == ".jsonl"
        records, problems = (
            parse_json_lines(text, path) if is_jsonl else (_items(text, path, entry.is_root), [])
        )
    except InputError as error:
        meant = entry.is_root or isinstance(error, LimitError) or _CATALOGUE_START.match(text)
        return [], [error.problem] if meant else []
    if not entry.is_root and 2 * sum(map(_is_plainly_a_skill, records.values())) < max(len(records), 1):
        return [], []
    skills: list[Skill] = []
    uses: Counter[str] = Counter()
    for where, record in records.items():
        try:
            skill = skill_from_tool(record)
        except InputError as error:
            problems.append(Problem(entry.path, f"{where} {error.problem.cause}", _REMEDY))
            continue
        own_id = _unique(f"{entry.source}:{entry.place}#{skill.name}", uses)
        category = skill.category or default_category(entry.place)
        skills.append(skill.model_copy(update={"id": own_id, "path": path, "category": category}))
    return skills, problems


def _unique(wanted: str, uses: Counter[str]) -> str:
    uses[wanted] += 1
    return wanted if uses[wanted] == 1 else _unique(f"{wanted}~{uses[wanted]}", uses)


def _items(text: str, path: Path, is_root: bool) -> dict[str, Any]:
    data = parse_json(text, path) if path.suffix.lower() == ".json" else parse_yaml(text, path)
    keys = normal_keys(data)
    keys = normal_keys(keys.get("result")) or keys  # an MCP server's answer to tools/list
    listed = [keys[key] for key in _LISTS if isinstance(keys.get(key), list | dict)]
    data = listed[0] if listed else data
    if isinstance(data, dict) and (listed or is_root) and all(map(normal_keys, data.values())):
        data = [{"name": name} | item for name, item in data.items()]
    elif (lone := normal_keys(_unwrapped(data))).get("name") and (is_root or _has_schema(lone)):
        data = [data]
    if not isinstance(data, list):
        raise InputError("is not a list of skills", _REMEDY, path)
    return {f"record {number}": item for number, item in enumerate(data, 1) if item is not None}


def _unwrapped(definition: object) -> dict[str, Any]:
    if not isinstance(definition, dict):
        return {}
    if isinstance(inner := definition.get("function"), dict):
        return {key: value for key, value in definition.items() if key != "function"} | inner
    if "_id" in definition and "text" in definition:  # a document of a BEIR corpus
        title, text = as_text(definition.get("title")), as_text(definition["text"])
        return {"name": definition["_id"], "description": f"{title}\n{text}".strip()}
    return definition


def _is_schema_key(key: str) -> bool:
    return key in SCHEMA_KEYS or key == "inputSchema"


def _has_schema(record: dict[str, Any]) -> bool:
    return any(map(_is_schema_key, record))


def _is_plainly_a_skill(definition: object) -> bool:
    record = normal_keys(_unwrapped(definition))
    described = "description" in record and _FOREIGN_KEYS.isdisjoint(record)
    return "name" in record and (described or _has_schema(record))
