"""A skill's arguments as JSON Schema, from a schema as people write it or from a table in Markdown."""

import re
from contextlib import suppress
from typing import Any

SCHEMA_KEYS = ("input_schema", "parameters")

_TYPE_WORDS = {
    "string": "string str text path file enum date url 字符串 文本",
    "integer": "integer int long 整数 整型",
    "number": "number float double decimal 数字 数值 浮点数",
    "boolean": "boolean bool flag 布尔 布尔值",
    "array": "array list tuple set arraylist 数组 列表",
    "object": "object dict map hashmap json 对象 字典",
    "null": "null none",
}
_TYPES = {word: kind for kind, words in _TYPE_WORDS.items() for word in words.split()}
_ONE_SCHEMA = ("items", "additionalProperties", "not", "if", "then", "else", "contains")
_MANY_SCHEMAS = ("anyOf", "oneOf", "allOf", "prefixItems")
_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")

_COLUMN_WORDS = {
    "name": "name parameter param argument field parametername 参数名 参数 参数名称 名称 字段 參數 參數名",
    "type": "type 类型 類型 参数类型",
    "required": "required 必填 是否必填 必需 必选 是否必需 是否必须",
    "description": "description 说明 描述 說明 参数说明",
}
_COLUMNS = {word: column for column, words in _COLUMN_WORDS.items() for word in words.split()}
_REQUIRED = re.compile(r"(yes|y|true|required)\b|是|必|[✓✔✅√]", re.IGNORECASE)
_TYPE_COLUMN = re.compile(r"\|[ *`]*+(?:[Tt]ype|TYPE|(?:参数)?类型|類型)[ *`]*+\|")
_RULE = re.compile(r"[ |:]*+-[ |:-]*+")
_ARGUMENTS_HEADING = re.compile(r"param|argument|input|参数|參數|输入|入参", re.IGNORECASE)
_RESULT_HEADING = re.compile(r"output|return|response|result|输出|返回|响应|出参", re.IGNORECASE)


def as_schema(written: object) -> dict[str, Any] | None:
    """The schema of an object, from a schema, a mapping of properties or a list of parameters."""
    if isinstance(written, list):
        named = [item for item in written if isinstance(item, dict) and isinstance(item.get("name"), str)]
        properties = {item["name"]: {key: item[key] for key in item if key != "name"} for item in named}
        written = {"properties": properties} if properties else None
    if not isinstance(written, dict):
        return None
    if written and "properties" not in written and all(isinstance(item, dict) for item in written.values()):
        written = {"properties": written}
    schema: dict[str, Any] = {"type": "object"} | _standard(written)
    has_keywords = not written or any(
        key in written for key in ("type", "properties", "$ref", *_MANY_SCHEMAS)
    )
    return schema if has_keywords else None


def table_schema(body: str) -> dict[str, Any] | None:
    """The schema in a body's parameter table. Several tables are reference material, and give none."""
    if not _TYPE_COLUMN.search(body):
        return None
    typed = [
        (rows, bool(_ARGUMENTS_HEADING.search(heading)))
        for heading, rows in _tables(body)
        if {"name", "type"} <= rows[0].keys() and not _RESULT_HEADING.search(heading)
    ]
    tables = [rows for rows, headed in typed if headed] or [
        rows for rows, _ in typed if "required" in rows[0]
    ]
    if len(tables) != 1:
        return None
    parameters = [
        {"name": name, "type": row["type"].strip("`*"), "required": _is_required(row)}
        | ({"description": row["description"]} if row.get("description") else {})
        for row in tables[0]
        if re.fullmatch(r"[\w.-]+", name := row["name"].strip("`* ").lstrip("-"))
    ]
    return as_schema(parameters)


def _is_required(row: dict[str, str]) -> bool:
    return bool(_REQUIRED.match(row.get("required", "").strip("`* ")))


def _standard(schema: Any) -> Any:
    """A schema with Python's type names and per-property `required` flags put as JSON Schema has them."""
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    if "type" in schema and (kind := _type(schema.pop("type"))):
        schema = {"type": kind} | schema
    for key in schema.keys() & {*_ONE_SCHEMA, *_MANY_SCHEMAS}:
        held = schema[key]
        schema[key] = [_standard(item) for item in held] if isinstance(held, list) else _standard(held)
    for key in schema.keys() & _NAMED_SCHEMAS:
        if isinstance(schema[key], dict):
            schema[key] = {name: _standard(_spelt_out(item)) for name, item in schema[key].items()}
    numbers = (*_BOUNDS, "default") if schema.get("type") == "number" else _BOUNDS
    for key in schema.keys() & numbers:
        if isinstance(schema[key], str) and re.fullmatch(r"[0-9.eE+-]{1,20}", schema[key]):
            with suppress(ValueError):  # YAML's 0.50 arrives as text
                schema[key] = float(schema[key])
    if not isinstance(schema.get("examples", []), list):
        schema["examples"] = [schema["examples"]]
    _gather_required(schema)
    return schema


def _spelt_out(written: object) -> object:
    """A property that is given as nothing but its type or its description."""
    if isinstance(written, str):
        return {"type" if written.lower() in _TYPES else "description": written}
    return {} if written is None else written


def _gather_required(schema: dict[str, Any]) -> None:
    properties = schema.get("properties")
    flagged = [
        name
        for name, item in (properties.items() if isinstance(properties, dict) else ())
        if isinstance(item, dict) and isinstance(item.get("required"), bool) and item.pop("required")
    ]
    if flagged:
        listed = schema["required"] if isinstance(schema.get("required"), list) else []
        schema["required"] = list(dict.fromkeys([*map(str, listed), *flagged]))


def _type(written: object) -> str | list[str] | None:
    """None stands for any type: one that is not understood must not refuse a good value."""
    words = written if isinstance(written, list) else re.split(r"[|/]| or ", str(written))
    kinds = [_one_type(str(word).strip().lower()) for word in words]
    known = list(dict.fromkeys(kind for kind in kinds if kind))
    if not known or None in kinds:
        return None
    return known if isinstance(written, list) or len(known) > 1 else known[0]


def _one_type(word: str) -> str | None:
    return "array" if word.endswith("[]") else _TYPES.get(re.split(r"\W", word, maxsplit=1)[0])


def _tables(body: str) -> list[tuple[str, list[dict[str, str]]]]:
    """Each table outside code, under its heading. A Markdown parser would take most of a library's load."""
    tables: list[tuple[str, list[dict[str, str]]]] = []
    heading, above, fenced = "", "", False
    columns: list[str] = []
    for line in map(str.strip, body.split("\n")):
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        if fenced or "|" not in line:
            columns = []
            heading = line if line.startswith("#") and not fenced else heading
        elif columns:
            tables[-1][1].append(dict(zip(columns, _cells(line) + [""] * len(columns), strict=False)))
        elif _RULE.fullmatch(line):
            columns = [_COLUMNS.get(re.sub(r"\W", "", cell).lower(), "") for cell in _cells(above)[:16]]
            tables.append((heading, []))
        above = line
    return [(heading, rows) for heading, rows in tables if rows]


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]
