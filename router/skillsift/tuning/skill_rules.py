"""The rules that one skill can break by itself. Each check yields a rule's name and what is wrong."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from skillsift.catalog.skill import Skill
from skillsift.encoding.terms import terms

Faults = Iterator[tuple[str, str]]

_SPEC_KEYS = {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
_SPEC_LENGTHS = {"description": 1024, "compatibility": 500}
_LONGEST_NAME = 64
_LONG_DESCRIPTION = 600  # characters
_LONG_BODY = 500  # lines
_MOST_PARAMETERS = 5
_FEWEST_WORDS = 3

_FILLER = frozenset(
    terms(
        """help helper helpful assist assistant tool utility skill use useful used when user need needed want
        thing stuff various many several all every everything anything any general generic purpose kind type
        task work job handle process manage deal perform provide support related operation function request
        misc miscellaneous other etc more different simple powerful good great best way ask like todo tbd"""
    )
)
_CHINESE_FILLER = re.compile(
    "一[个個]|各[种種类類]|工具|技能|助手|[帮幫]助|[处處]理|相[关關]|任[务務何]|通用|所有|功能|用[于於户戶]|事情|[东東]西|有用"
)
_CATCH_ALL = re.compile(
    r"\b(?:use|invoke|trigger)\w* (?:this |it |skill )*(?:for|on|with) "
    r"(?:everything|anything|(?:any|every|all) (?:task|request|question|prompt)s?)(?= ?(?:[.,;!]|$))"
    r"|(?:任何|所有)(?:任务|请求|问题)都",
    re.IGNORECASE,
)


def faults(skill: Skill) -> Faults:
    for repair in skill.repairs:
        if skill.folder or "description" not in repair:  # a bare tool definition is only vague
            yield "front-matter", repair
    follows_spec = bool(skill.path and skill.path.name.lower() == "skill.md")
    if follows_spec:
        yield from _name(skill)
        yield from _spec(skill)
    yield from _description(skill, follows_spec)
    yield from _parameters(skill.input_schema or {})
    yield from _sample_calls(skill)


def _name(skill: Skill) -> Faults:
    name = unicodedata.normalize("NFKC", skill.name)
    folder = unicodedata.normalize("NFKC", skill.folder.name if skill.folder else name)
    hyphenated = name.replace("_", "-")
    if len(name) > _LONGEST_NAME:
        yield "spec-name", f"its name has {len(name)} characters, and the spec allows {_LONGEST_NAME}"
    elif name != name.lower() or not all(part.isalnum() for part in hyphenated.split("-")):
        yield "spec-name", f"its name {name!r} is not lower-case letters and digits between single hyphens"
    elif hyphenated != folder.replace("_", "-"):
        yield "spec-name", f"its name {name!r} is not its folder's, {folder!r}"
    elif "_" in name + folder:
        yield "snake-case-name", "the spec has no underscores in names"


def _spec(skill: Skill) -> Faults:
    written = skill.front_matter
    for key, limit in _SPEC_LENGTHS.items():
        if (length := len(str(written.get(key, "")).strip())) > limit:
            yield "spec-length", f"its {key} has {length:,} characters, and the spec allows {limit:,}"
    metadata = written.get("metadata") or {}
    if not isinstance(metadata, dict):
        yield "front-matter", "its metadata is not a mapping"
        metadata = {}
    values = {f"metadata.{key}": value for key, value in metadata.items()}
    values |= {key: written[key] for key in ("license", "compatibility", "allowed-tools") if key in written}
    beyond = [key for key in written if key not in _SPEC_KEYS]
    beyond += [f"{key} (not a string)" for key, value in values.items() if isinstance(value, list | dict)]
    if beyond:
        yield "extra-keys", f"beyond the spec: {', '.join(beyond)}"
    if (lines := skill.body.count("\n") + 1) > _LONG_BODY:
        yield "long-body", f"its body has {lines:,} lines, and the spec advises under {_LONG_BODY}"


def _description(skill: Skill, follows_spec: bool) -> Faults:
    text = f"{skill.description} {skill.when_to_use}".strip()
    telling = set(terms(_CHINESE_FILLER.sub(" ", text))) - _FILLER
    # A Chinese word of two characters gives three terms.
    if sum(1 if term.isascii() else 0.4 for term in telling) < _FEWEST_WORDS:
        yield "vague-description", f"its description says too little: {text[:80]!r}"
    elif claim := _CATCH_ALL.search(text):
        yield "vague-description", f"its description claims every request: {claim[0]!r}"
    length = len(skill.description)
    if length > _LONG_DESCRIPTION and not (follows_spec and length > _SPEC_LENGTHS["description"]):
        yield "long-description", f"its description has {length:,} characters, which every prompt pays for"


def _parameters(schema: dict[str, Any]) -> Faults:
    properties = schema.get("properties")
    if not isinstance(properties, dict):
        return
    if len(properties) > _MOST_PARAMETERS:
        yield "many-parameters", f"it has {len(properties)} parameters; models do best with up to five"
    if nested := [name for name, parameter in properties.items() if _is_nested(parameter, schema)]:
        yield "nested-parameters", f"it has nested parameters: {', '.join(nested)}"


def _is_nested(parameter: object, schema: dict[str, Any]) -> bool:
    if not isinstance(parameter, dict):
        return False
    defined = schema.get("$defs") or schema.get("definitions")
    target = defined.get(str(parameter.get("$ref")).rpartition("/")[2]) if isinstance(defined, dict) else None
    choices = [held for key in ("anyOf", "oneOf", "allOf") if isinstance(held := parameter.get(key), list)]
    inner = [parameter.get("items"), *(choice for held in choices for choice in held)]
    is_object = "properties" in parameter or parameter.get("type") == "object"
    return is_object or _is_nested(target, {}) or any(_is_nested(each, schema) for each in inner)


def _sample_calls(skill: Skill) -> Faults:
    if not (skill.sample_calls and skill.input_schema):
        return
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    kind = validator_for(skill.input_schema, default=Draft202012Validator)
    try:
        kind.check_schema(skill.input_schema)
        validator = kind(skill.input_schema, registry=Registry())  # an empty registry fetches nothing
        for number, call in enumerate(skill.sample_calls, 1):
            if error := best_match(validator.iter_errors(call.get("request", {}))):
                where = f" at {'.'.join(map(str, error.path))}" if error.path else ""
                yield "broken-example", f"example {number} breaks its schema{where}: {error.message[:200]}"
    except (SchemaError, Unresolvable, RecursionError) as error:
        cause = str(error).partition("\n")[0][:200]
        yield "broken-example", f"its examples cannot be checked, as its schema is not valid: {cause}"
