"""Writing edits down: in a skill's own file where that is safe, and otherwise in the overlay."""

import difflib
import json
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from skillsift.catalog.fields import Fields, snake_case
from skillsift.catalog.front_matter import read_mapping, split_document
from skillsift.catalog.overlay import Edit, read_overlay
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError
from skillsift.files import TextFile, read_file, read_text, replacing
from skillsift.routing.calibration import Calibration
from skillsift.routing.router import Router
from skillsift.tuning import yaml_text
from skillsift.tuning.edits import combined
from skillsift.tuning.rewriting import proven
from skillsift.tuning.yaml_text import Keys

_TAG_KEYS = ("tags", "keywords", "triggers")
_EDITED_KEYS = (*_TAG_KEYS, "examples", "not_for", "description")
_HOLDERS = ((), ("metadata",), ("metadata", "hermes"))
_FRONT_MATTER = re.compile(r"^\s*---+[ \t]*\r?\n(.*?)^(?:---+|\.\.\.)[ \t\r]*$", re.DOTALL | re.MULTILINE)


class Revision(NamedTuple):
    path: Path
    before: str
    after: str
    content: bytes

    def diff(self, project: Path) -> str:
        name = (self.path.relative_to(project) if self.path.is_relative_to(project) else self.path).as_posix()
        lines = difflib.unified_diff(
            self.before.splitlines(), self.after.splitlines(), name, name, n=1, lineterm=""
        )
        return "\n".join(lines)


def save_edit(router: Router, name: str, *, overlay: bool = False, **changes: Any) -> list[Path]:
    """Keep what `router.edited(name, **changes)` tries, and give the files that changed."""
    return write(router, revisions(router, {name: Edit.of(**changes)}, overlay=overlay))


def write(router: Router, planned: list[Revision]) -> list[Path]:
    """No file is replaced until every draft is on disk, since the edits were measured together."""
    with ExitStack() as drafts:
        for revision in planned:
            # Closed at once, as there may be more files than a process can hold open.
            with drafts.enter_context(replacing(revision.path, durable=False)) as stream:
                stream.write(revision.content)
                stream.flush()
                os.fsync(stream.fileno())
    router.refresh()
    return [revision.path for revision in planned]


def calibration_revision(path: Path, calibration: Calibration) -> Revision:
    text = f"{calibration.model_dump_json(indent=2)}\n"
    return Revision(path, read_text(path) if path.is_file() else "", text, text.encode())


def revisions(router: Router, edits: Mapping[str, Edit], *, overlay: bool = False) -> list[Revision]:
    """The files as they would be, each already read back and checked."""
    path, library = router.settings.overlay, router.skills
    saved = read_overlay(path) if path.is_file() else {}
    entries = {rows[0]: key for key in saved if len(rows := library.rows(key)) == 1}
    planned, left = [], {}
    for name, edit in edits.items():
        row = library.row(name)
        # An entry in the overlay could undo a change to the file, so its skill stays there.
        in_place = not overlay and row not in entries and _is_the_users(library[row], router.settings.cache)
        if in_place and (revision := _skill_revision(library[row], edit)):
            planned.append(revision)
        else:
            left[entries.get(row) or library.label(name)] = edit
    if left:
        planned.append(_overlay_revision(path, saved, left))
    return [revision for revision in planned if revision.after != revision.before]


def _is_the_users(skill: Skill, cache: Path) -> bool:
    """Not a download, which the next one would replace, nor a catalogue, which is often an API's own list."""
    if not (skill.path and skill.folder):
        return False
    path = skill.path.resolve()
    is_writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK) and path.stat().st_mode & 0o222
    return bool(is_writable) and not path.is_relative_to(cache.resolve())


def _skill_revision(skill: Skill, edit: Edit) -> Revision | None:
    """None where the file would not then read as exactly the edited skill."""
    assert skill.path is not None
    file = read_file(skill.path)
    head = _FRONT_MATTER.search(file.text) if _is_markdown(skill.path) else re.match("(?s)(.*)", file.text)
    if not head:
        return None
    text = file.text[: head.start(1)] + _edited(head[1], edit) + file.text[head.end(1) :]
    own, rest = _reading(skill.path)
    if _folded(edit.drop_tags) & (_folded(skill.tags) - _folded(own.tags)):  # that tag is in a file beside it
        return None

    def is_right(draft: Path) -> bool:
        now, others = _reading(draft)
        return _gist(now) == _gist(edit.apply(own)) and others == rest

    content = proven(skill.path.name, file, text, is_right)
    return Revision(skill.path, file.text, text, content) if content else None


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md"


def _folded(tags: tuple[str, ...]) -> set[str]:
    return {tag.casefold() for tag in tags}


def _gist(skill: Skill) -> object:
    return skill.description, {*skill.tags}, {*skill.examples}, {*skill.not_for}


def _reading(path: Path) -> tuple[Skill, object]:
    """What an edit may change in a manifest, and all else that it holds."""
    text = read_text(path)
    values, body = split_document(text, path)[:2] if _is_markdown(path) else (read_mapping(text, path)[0], "")
    declared = Fields(values).declared()
    own = {key: declared[key] for key in ("description", "tags", "examples", "not_for")}
    return Skill(name="own", **own), (_others(values), declared["sample_calls"], body)


def _others(values: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in values.items() if snake_case(key) not in _EDITED_KEYS}
    kept = {key: _others(value) if isinstance(value, dict) else value for key, value in kept.items()}
    return {key: value for key, value in kept.items() if value not in (None, {})}


def _edited(head: str, edit: Edit) -> str:
    for keys in _places(head, *_TAG_KEYS):
        for tag in edit.drop_tags:
            head = yaml_text.without(head, keys, tag)
    had = Fields(read_mapping(head.replace("\r\n", "\n"))[0]).declared()
    for names, items, joiner in (
        (_TAG_KEYS, edit.add_tags, ", "),
        (("examples",), edit.examples, "\n"),
        (("not_for",), edit.not_for, "\n"),
    ):
        if new := [item for item in items if item not in had[names[0]]]:
            head = yaml_text.extended(head, _places(head, *names)[0], new, joiner)
    if edit.description is not None:
        head = yaml_text.assigned(
            head, (*_places(head, "description")[:-1], ("description",))[0], edit.description
        )
    return head


def _places(head: str, *names: str) -> list[Keys]:
    """Where the file has such keys; and last, under `metadata`, where the spec lets a new one go."""
    spelt = {tuple(map(snake_case, keys)): keys for keys in yaml_text.key_paths(head)}
    found = [spelt[keys] for name in names for holder in _HOLDERS if (keys := (*holder, name)) in spelt]
    return [*found, (*spelt.get(("metadata",), ("metadata",)), names[0])]


def _overlay_revision(path: Path, saved: dict[str, Edit], edits: Mapping[str, Edit]) -> Revision:
    file = read_file(path) if path.is_file() else TextFile("", "utf_8", b"")
    wanted = combined(saved, edits)
    if path.suffix.lower() == ".json":
        entries = {name: _entry(edit) for name, edit in wanted.items()}
        text = f"{json.dumps(entries, ensure_ascii=False, indent=2)}\n"
    else:
        text = file.text
        for name in [name for name in edits if name in saved]:
            text = _with_entry(text, name, saved[name], wanted[name])
        text = yaml_text.added(text, {name: _entry(wanted[name]) for name in edits if name not in saved})
    wanted = {name: edit for name, edit in wanted.items() if name in saved or _entry(edit)}
    if not (content := proven(path.name, file, text, lambda draft: read_overlay(draft) == wanted)):
        remedy = "Save it as UTF-8 and without YAML anchors. Nothing was changed."
        raise InputError("cannot take these edits", remedy, path)
    return Revision(path, file.text, text, content)


def _entry(edit: Edit) -> dict[str, Any]:
    return edit.model_dump(mode="json", exclude_defaults=True)


def _with_entry(text: str, name: str, saved: Edit, wanted: Edit) -> str:
    for key, value in wanted:
        had = getattr(saved, key)
        if value == had:
            continue
        if isinstance(value, tuple) and value[: len(had)] == had:
            text = yaml_text.extended(text, (name, key), value[len(had) :])
        else:
            text = yaml_text.assigned(text, (name, key), list(value) if isinstance(value, tuple) else value)
    return text
