"""Cases as text again, and the JSON Schema that editors check such text against."""

import json
from collections.abc import Iterable
from typing import Any

from skillsift.catalog.case import Case

_DESCRIPTIONS = {
    "request": "What the user says.",
    "kind": "positive: select the expected skills. negative: select nothing, or with `reject`, not those. "
    "boundary: a near miss, or with neither list, a vague request. Inferred when left out.",
    "expect": "Names or ids of the skills that should be selected.",
    "reject": "Names or ids of the skills that must not come first.",
    "history": "The user's earlier turns, oldest first.",
    "id": "A label for reports.",
}


def cases_to_yaml(cases: Iterable[Case]) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        """Double quotes keep every character, where YAML's other styles fold some line breaks."""

    def quoted(dumper: Dumper, text: str) -> yaml.ScalarNode:
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')

    Dumper.add_representer(str, quoted)
    records = [_record(case) for case in cases]
    return yaml.dump(records, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=1 << 30)


def cases_to_jsonl(cases: Iterable[Case]) -> str:
    return "".join(json.dumps(_record(case), ensure_ascii=False) + "\n" for case in cases)


def cases_schema() -> dict[str, Any]:
    """What docs/cases.schema.json holds."""
    properties = Case.model_json_schema()["properties"]
    for name, field in properties.items():
        del field["title"]
        field.pop("default", None)
        field["description"] = _DESCRIPTIONS[name]
        if field["type"] == "array":
            field["type"] = ["array", "string"]
    properties["id"]["type"] = ["string", "integer"]
    cases = {"type": "array", "items": {"$ref": "#/$defs/case"}}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "skillsift cases",
        "anyOf": [cases, {"type": "object", "required": ["cases"], "properties": {"cases": cases}}],
        "$defs": {"case": {"type": "object", "required": ["request"], "properties": properties}},
    }


def _record(case: Case) -> dict[str, Any]:
    return {name: value for name, value in case.model_dump(mode="json").items() if value or name == "request"}
