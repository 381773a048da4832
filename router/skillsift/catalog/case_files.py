"""The records in a file of cases, whatever its format, each under the place that an error would name."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from skillsift.catalog.case import Kind
from skillsift.catalog.case_records import field_name
from skillsift.catalog.fields import as_text, normal_keys
from skillsift.errors import InputError, Problem
from skillsift.files import parse_json_lines, parse_yaml, read_appended, read_data, read_text

SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".csv", ".tsv")
_TITLE_ROWS = 20
_PLAIN_REQUEST = re.compile(r"""^( *+(?:- ++)?(?:request|query): ++)([^"'|>#\n].*)""", re.MULTILINE)

Records = dict[str, Any]


def read_records(path: Path) -> tuple[Records, list[Problem]]:
    suffix = path.suffix.lower()
    try:
        if suffix == ".jsonl":
            return parse_json_lines(read_appended(path), path)
        if suffix in (".csv", ".tsv"):
            return _table(read_text(path), path)
        data = read_data(path) if suffix == ".json" else parse_yaml(_hashes_quoted(read_text(path)), path)
        return dict(_document(data, path)), []
    except InputError as error:
        return {}, [error.problem]


def is_beir(folder: Path) -> bool:
    return (folder / "queries.jsonl").is_file() and (folder / "qrels").is_dir()


def beir_records(folder: Path) -> Records:
    """The judged queries of the test split, else of the first split there is."""
    splits = sorted((folder / "qrels").glob("*.tsv"), key=lambda split: (split.stem != "test", split.name))
    if not splits:
        raise InputError("holds no judgements", "Add qrels/test.tsv.", folder)
    queries = (normal_keys(query) for query in read_data(folder / "queries.jsonl"))
    texts = {as_text(query.get("_id")): query.get("text") for query in queries}
    records: Records = {}
    for number, row in enumerate(csv.reader(io.StringIO(read_text(splits[0])), delimiter="\t"), 1):
        if not row or row[0] == "query-id":
            continue
        if len(row) != 3 or row[0] not in texts or not row[2].lstrip("-").isdecimal():
            remedy = "Write a query id from queries.jsonl, a corpus id and a whole score, between tabs."
            raise InputError(f"line {number} is not a judgement", remedy, splits[0])
        if int(row[2]) > 0:
            empty: dict[str, Any] = {"id": row[0], "request": texts[row[0]], "expect": []}
            records.setdefault(f"query {row[0]}", empty)["expect"].append(row[1])
    return records


def _hashes_quoted(text: str) -> str:
    """Quote requests such as `close ticket #42`, which YAML would cut off at a comment."""

    def quoted(line: re.Match[str]) -> str:
        return line[1] + json.dumps(line[2], ensure_ascii=False) if re.search(r" #\S", line[2]) else line[0]

    return _PLAIN_REQUEST.sub(quoted, text)


def _document(data: Any, path: Path) -> Iterator[tuple[str, Any]]:
    keys = normal_keys(data)
    if "decisions" in keys or "$defs" in keys:  # a baseline or the schema, kept in a folder of cases
        return
    if isinstance(keys.get("evals"), list):  # skill-creator's tests of output: each prompt is a positive
        for number, record in enumerate(keys["evals"], 1):
            owner = {"skill_name": keys.get("skill_name")}
            yield f"case {number}", owner | record if isinstance(record, dict) else record
    elif groups := [kind for kind in keys if kind in get_args(Kind)]:
        if others := [key for key in keys if key not in groups and isinstance(keys[key], list)]:
            raise InputError(f"'{others[0]}' is not a kind", "Use positive, negative or boundary.", path)
        for kind in groups:
            for number, item in enumerate(_listed(keys[kind], path), 1):
                record = item if isinstance(item, dict) else {"request": item}
                yield f"{kind} case {number}", {"kind": kind} | record
    else:
        for number, record in enumerate(_listed(keys.get("cases", data), path), 1):
            yield f"case {number}", record


def _listed(data: Any, path: Path) -> list[Any]:
    if not isinstance(data, list | None):
        raise InputError("is not a list of cases", "Start each case with '- request: ...'.", path)
    return [item for item in data or [] if item is not None]


def _table(text: str, path: Path) -> tuple[Records, list[Problem]]:
    if not text.strip():
        return {}, []
    records, problems = {}, []
    try:
        header, title_rows, separator = table_header(text, path)
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for row in islice(rows, title_rows + 1, None):
            cells = [cell.strip() for cell in row]
            if any(cell and not name for name, cell in zip(header + [""] * len(cells), cells, strict=False)):
                remedy = f"Put double quotes round a value that holds {separator!r}, or name the column."
                problems.append(Problem(str(path), f"line {rows.line_num} has a cell with no header", remedy))
            elif any(cells) and cells != header:
                records[f"line {rows.line_num}"] = dict(zip(header, cells, strict=False))
    except csv.Error as error:
        remedy = 'Close each double quote, and write one inside a value as "".'
        problems.append(Problem(str(path), f"line {rows.line_num} is not valid CSV ({error})", remedy))
    return records, problems


def table_header(text: str, path: Path) -> tuple[list[str], int, str]:
    """The row that names the most fields, how many rows stand above it, and its separator."""
    found = []
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text[:50_000]), delimiter=separator, skipinitialspace=True)
        for above, row in enumerate(islice(rows, _TITLE_ROWS)):
            fields = [name for cell in row if (name := field_name(cell))]
            if "request" in fields:
                found.append((len(set(fields)), [cell.strip() for cell in row], above, separator))
    if not found:
        raise InputError("has no 'request' column", "Start with the header: request,kind,expect,reject", path)
    _, header, above, separator = max(found, key=lambda candidate: candidate[0])
    if repeated := [name for name in header if field_name(name) and header.count(name) > 1]:
        raise InputError(f"has two '{repeated[0]}' columns", "Put their values in one cell.", path)
    return header, above, separator
