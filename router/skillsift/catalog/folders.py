"""A skill with a folder of its own: a SKILL.md or a skill.yaml, and the files beside it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillsift.catalog.discovery import DATA_SUFFIXES, Entry
from skillsift.catalog.fields import Fields, normal_keys, split_examples
from skillsift.catalog.front_matter import Document, read_mapping, split_document
from skillsift.catalog.schemas import SCHEMA_KEYS, as_schema, table_schema
from skillsift.catalog.skill import UNCLOSED, Skill
from skillsift.errors import InputError, Problem
from skillsift.files import read_data, read_text

MAX_FILE_BYTES = 4 << 20
MAX_EXAMPLE_FILES = 100
_SCRIPT = re.compile(r"(?P<file>[^:\0]{1,200}\.(?:py|js|mjs|cjs|sh))(?::\w+)?")
_STRAY_SAFEGUARD = re.compile(r"^(?:confirm|permissions|requires[-_]auth) *:", re.IGNORECASE | re.M)
_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|^ *(?:#|[-=*_]{3}|\[?!\[)[^\n]*", re.DOTALL | re.M
)


def read_folder(entry: Entry) -> tuple[Skill, list[Problem]]:
    folder = _Folder(Path(entry.path))
    document, split_manifest = folder.document(), folder.split_manifest()
    written = split_manifest.values | document.values
    fields = Fields(written)
    wrapper = Fields(folder.schema_file())
    fields.places += wrapper.places[:1]
    values = fields.declared()
    beside = wrapper.declared() if wrapper.places[0] else {}
    requests, calls = folder.examples()
    is_explicit_only = folder.is_explicit_only()
    repairs = [*document.repairs, *split_manifest.repairs, *values["repairs"]]
    values |= {
        "name": values["name"] or beside.get("name"),
        "input_schema": beside.get("input_schema") or values["input_schema"] or table_schema(document.body),
        "examples": tuple(dict.fromkeys(values["examples"] + requests)),
        "sample_calls": values["sample_calls"] + calls,
        "category": values["category"] or default_category(entry.place),
        **_how_it_runs(folder, fields, document, repairs),
    }
    if split_manifest.values:  # in front matter, these two keys list programs and packages
        own = Fields(split_manifest.values)
        values |= {"requires": own.names("requires"), "dependencies": own.names("dependencies")}
    if is_explicit_only:
        values["tier"] = "manual"
    _fill_in(values, entry, document.body, repairs)
    values |= {"body": document.body, "front_matter": written, "repairs": tuple(repairs)}
    skill = Skill(**values, id=f"{entry.source}:{entry.place}", path=folder.manifest, folder=folder.path)
    return skill, folder.problems


def default_category(place: str) -> str:
    """The parent folder, passing over those that are only called `skills`."""
    return next((name for name in reversed(place.split("/")[:-1]) if name.lower() != "skills"), "")


def _how_it_runs(folder: _Folder, fields: Fields, document: Document, repairs: list[str]) -> dict[str, str]:
    """The skill's `entry`, or the `fault` that keeps its code from running."""
    if not (entry := folder.entry_point(fields)):
        return {}
    if not folder.holds(entry.partition(":")[0]):
        repairs.append(f"its script {entry!r} is outside its folder, so it does not run")
        return {"fault": f"its script {entry!r} is outside its folder"}
    if folder.problems:
        return {"fault": f"{Path(folder.problems[0].file).name}: {folder.problems[0].cause}"}
    if UNCLOSED in document.repairs or _STRAY_SAFEGUARD.search(document.body if not document.values else ""):
        return {"fault": "its front matter does not stand first, between two '---' lines"}
    return {"entry": entry}


def _fill_in(values: dict[str, Any], entry: Entry, body: str, repairs: list[str]) -> None:
    if not values["name"]:
        values["name"] = entry.place.rpartition("/")[2]
        repairs.append("it has no name, so its folder's is used")
    if not values["description"]:
        values["description"] = _first_paragraph(body)
        repairs.append("it has no description, so its first paragraph is used")
    if not values["description"]:
        raise InputError("has no description and no text", "Add a 'description:' line.", entry.path)


def _first_paragraph(body: str) -> str:
    prose = _NOT_PROSE.sub("", body).strip() or body.lstrip("# ")
    return " ".join(re.split(r"\n[ \t]*+\n", prose, maxsplit=1)[0].split())[:1024]


class _Folder:
    """The files of one skill. A bad file beside the manifest is a problem, and the skill still loads."""

    def __init__(self, manifest: Path) -> None:
        self.manifest, self.path = manifest, manifest.parent
        self.files = files_by_name(self.path)
        self.problems: list[Problem] = []

    def document(self) -> Document:
        if path := self.files.get("skill.md"):
            return split_document(read_text(path, MAX_FILE_BYTES), path)
        if path := self.files.get("description.md"):
            return split_document(read_text(path, MAX_FILE_BYTES), path)._replace(repairs=[])
        return Document({}, "", [])

    def split_manifest(self) -> Document:
        path = self.files.get("skill.yaml") or self.files.get("skill.yml")
        if not path:
            return Document({}, "", [])
        values, repairs = read_mapping(read_text(path, MAX_FILE_BYTES), path)
        return Document(values, "", repairs)

    def schema_file(self) -> dict[str, Any]:
        """schema.json in the shape of a wrapper, which a bare schema is given."""
        if "schema.json" not in self.files or (data := self.data(self.files["schema.json"])) is None:
            return {}
        keys = normal_keys(data)
        keys = normal_keys(keys.get("function")) or keys
        wrapped = [keys[key] for key in SCHEMA_KEYS if keys.get(key)]
        if as_schema(wrapped[0]) if wrapped else _is_wrapper(keys):
            return keys
        if not wrapped and (schema := as_schema(data)):
            return {"input_schema": schema}
        remedy = "Write a JSON Schema, or a wrapper with an 'input_schema' key."
        self.problems.append(Problem(str(self.files["schema.json"]), "holds no schema", remedy))
        return {}

    def is_explicit_only(self) -> bool:
        path = files_by_name(self.files["agents"]).get("openai.yaml") if "agents" in self.files else None
        if not path or not path.is_file():
            return False
        try:
            values, _ = read_mapping(read_text(path, MAX_FILE_BYTES), path)
        except InputError as error:
            self.problems.append(error.problem)
            return False
        return Fields(normal_keys(values.get("policy"))).is_false("allow_implicit_invocation")

    def examples(self) -> tuple[tuple[str, ...], tuple[dict[str, Any], ...]]:
        """Requests and calls from examples/, which also holds sample data of every other kind."""
        listed = files_by_name(self.files["examples"]) if "examples" in self.files else {}
        paths = [path for name, path in sorted(listed.items()) if name.endswith(DATA_SUFFIXES)]
        found: list[Any] = []
        for path in filter(Path.is_file, paths[:MAX_EXAMPLE_FILES]):
            with suppress(InputError):
                data = read_data(path, MAX_FILE_BYTES)
                found += data if isinstance(data, list) else [data]
        return split_examples([item for item in found if isinstance(item, dict) and _is_example(item)])

    def entry_point(self, fields: Fields) -> str | None:
        if declared := _SCRIPT.fullmatch(fields.text("script", "entry").replace("\\", "/")):
            return declared[0].removeprefix("./")
        if script := self.files.get("run.py") or self.files.get("run.js"):
            return script.name
        if "main.py" in self.files and self.files.keys() & {"skill.yaml", "skill.yml", "schema.json"}:
            return f"{self.files['main.py'].name}:execute"
        return None

    def holds(self, name: str) -> bool:
        try:
            real = (self.path / name).resolve()
            return not Path(name).anchor and real.is_relative_to(self.path.resolve())
        except OSError, RuntimeError:  # a link loop
            return False

    def data(self, path: Path) -> Any:
        try:
            return read_data(path, MAX_FILE_BYTES)
        except InputError as error:
            self.problems.append(error.problem)
            return None


def _is_wrapper(keys: dict[str, Any]) -> bool:
    named = isinstance(keys.get("name"), str) and "properties" not in keys
    return named or any(key in keys for key in SCHEMA_KEYS)


def _is_example(item: dict[str, Any]) -> bool:
    return "request" in item or {"input", "output"} <= item.keys()


def files_by_name(folder: Path) -> dict[str, Path]:
    try:
        return {path.name.lower(): path for path in sorted(folder.iterdir(), reverse=True)}
    except OSError:  # gone, or not a folder
        return {}
