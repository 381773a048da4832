"""Recording "this request needed X, not Y" in the feedback file, whatever format the owner keeps it in."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from skillsift.catalog.case import Case
from skillsift.catalog.case_files import table_header
from skillsift.catalog.case_records import as_case, field_name
from skillsift.catalog.cases import cases_to_jsonl, salvage_cases
from skillsift.encoding.terms import normalise
from skillsift.errors import InputError
from skillsift.files import TextFile, append_line, locked, parse_json, read_appended, read_file, replacing
from skillsift.routing.request import check
from skillsift.routing.router import Router
from skillsift.tuning.rewriting import proven

Names = str | Iterable[str] | None

_COLUMNS = ("request", "kind", "expect", "reject", "history")


def record_feedback(
    router: Router, request: str, *, expect: Names = (), reject: Names = (), history: Names = ()
) -> Case:
    """Add a case to the router's feedback file, and have the router learn it.

    With neither `expect` nor `reject`, the request needs no skill. Many processes may record at once.
    """
    turns = _listed(history)
    for text in (request, *turns):
        check(text)
    if not normalise(request).strip():
        raise InputError("The request is empty", "Give the words that were routed wrongly.")
    record = {
        "request": _encodable(request),
        "expect": [router.skills.label(name) for name in _listed(expect)],
        "reject": [router.skills.label(name) for name in _listed(reject)],
        "history": list(map(_encodable, turns)),
    }
    try:
        case = as_case(record)
    except InputError as error:
        raise InputError(f"The feedback {error.problem.cause}", error.problem.remedy) from None
    path = router.settings.feedback
    if _takes_a_line(path):
        append_line(path, cases_to_jsonl([case]).rstrip("\n"), durable=True)
    else:
        _rewrite(path, case)
    router.refresh()
    return case


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _takes_a_line(path: Path) -> bool:
    if path.suffix.lower() != ".jsonl" or not path.exists():
        return path.suffix.lower() == ".jsonl"
    file = _opened(path)
    return file.encoding == "utf_8" and not file.text.lstrip().startswith("[")


def _opened(path: Path) -> TextFile:
    if not path.exists():
        return TextFile("", "utf_8", b"")
    if path.suffix.lower() != ".jsonl":
        return read_file(path)
    whole = read_appended(path)
    try:
        file = read_file(path)
    except InputError:
        return TextFile(whole, "utf_8", b"")
    # The two differ where a crash cut a line of UTF-8 off inside a character.
    return file if file.text == whole else TextFile(whole, "utf_8", b"")


def _rewrite(path: Path, case: Case) -> None:
    with locked(path):
        file = _opened(path)
        cases, problems = salvage_cases(path) if file.text.strip() else ([], [])
        if problems and not cases and path.suffix.lower() != ".jsonl":
            raise InputError(problems[0].cause, problems[0].remedy, path)

        def is_right(draft: Path) -> bool:
            now, faults = salvage_cases(draft)
            return Counter(now) == Counter([*cases, case]) and len(faults) <= len(problems)

        for text in _with_case(path, file.text, case):
            for saved_as in (file, TextFile("", "utf_8", "\ufeff".encode())):  # cp1252 cannot hold Chinese
                if content := proven(path.name, saved_as, text, is_right):
                    with replacing(path) as stream:
                        stream.write(content)
                    return
    remedy = "Make the file a plain list of cases, or name a .jsonl file with --feedback. It is unchanged."
    raise InputError("has a layout that this case cannot be added to", remedy, path)


def _with_case(path: Path, text: str, case: Case) -> Iterator[str]:
    """Ways to add the case, the likeliest first."""
    line, suffix = cases_to_jsonl([case]).rstrip("\n"), path.suffix.lower()
    record = json.loads(line)
    if suffix in (".csv", ".tsv"):
        yield _with_row(path, text, record)
    elif suffix == ".json" or (suffix == ".jsonl" and text.lstrip().startswith("[")):
        data = parse_json(text.strip() or "[]", path)
        cases = data if isinstance(data, list) else data.setdefault(_list_key(data, case), [])
        cases.append(record)
        yield f"{json.dumps(data, ensure_ascii=False, indent=2)}\n".replace("\n", _line_end(text))
    elif suffix == ".jsonl":
        yield f"{_ended(text)}{line}{_line_end(text)}"
    else:
        from skillsift.tuning.yaml_text import extended, key_paths

        keys = [keys[0] for keys in key_paths(text) if len(keys) == 1]
        yield extended(text, (_list_key(keys, case),) if keys else (), [record])


def _list_key(keys: Iterable[str], case: Case) -> str:
    """Where a mapping keeps such a case: in its one list, or in the list for the case's kind."""
    return next((key for key in keys if key.lower() in ("cases", "evals", case.kind)), case.kind)


def _with_row(path: Path, text: str, record: dict[str, Any]) -> str:
    """One row more. Only a table that lacks a column for this case is written afresh."""
    if not text.strip():
        text = ("\t" if path.suffix.lower() == ".tsv" else ",").join(_COLUMNS)
    header, title_rows, separator = table_header(text, path)
    fields = [field_name(name) for name in header]
    implied = as_case({"expect": []} | {name: record[name] for name in record if name != "kind"}).kind
    needed = record.keys() - ({"kind"} if "expect" in fields and implied == record["kind"] else set())
    missing = [name for name in _COLUMNS if name in needed and name not in fields]
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) if missing else []
    if missing:
        rows[title_rows] += missing
    rows.append([_cell(record.get(name or "", "")) for name in [*fields, *missing]])
    written = io.StringIO()
    csv.writer(written, delimiter=separator, lineterminator=_line_end(text)).writerows(rows)
    return written.getvalue() if missing else _ended(text) + written.getvalue()


def _cell(value: str | list[str]) -> str:
    if isinstance(value, list):
        is_word = len(value) == 1 and value[0].replace("-", "").replace("_", "").isalnum()
        value = value[0] if is_word and value[0].lower() != "none" else json.dumps(value, ensure_ascii=False)
    return f" {value}" if value.startswith(("=", "+", "-", "@")) else value  # text, and never a formula


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _ended(text: str) -> str:
    return text + _line_end(text) if text and not text.endswith(("\n", "\r")) else text
