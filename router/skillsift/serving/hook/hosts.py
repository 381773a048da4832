"""The hosts that take a prompt hook: where their settings are, and which skills those switch off."""

import filecmp
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from skillsift.catalog.roots import host_home
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError
from skillsift.files import read_text
from skillsift.index.library import Library
from skillsift.routing.access import Access
from skillsift.serving.hook import json_edits

MAX_SETTINGS = 4 << 20  # bytes

_MANAGED = [
    Path(folder, "managed-settings.json")
    for folder in (
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        "C:/Program Files/ClaudeCode",
    )
]
_DENIED_SKILL = re.compile(r"Skill\(([^\s*()]+?)(?:[ :]\*)?\)")


class OptOuts(NamedTuple):
    names: frozenset[str] = frozenset()  # of skills or of their folders, in lower case
    files: frozenset[Path] = frozenset()
    everything: bool = False

    def access(self, library: Library) -> Access | None:
        if self.everything:
            return Access(allow=())
        return _access(self, library) if self.names or self.files else None

    def cover(self, skill: Skill) -> bool:
        if skill.name.lower() in self.names:
            return True
        if not (skill.folder and skill.path):
            return False
        # The id ends in the folder's name as the host sees it, which for a link is not its target's.
        folders = {skill.folder.name.lower(), re.split("[:/]", skill.id)[-1].lower()}
        namesakes = (file for file in self.files if file.parent.name.lower() in folders and file.is_file())
        return bool(folders & self.names) or any(filecmp.cmp(file, skill.path) for file in namesakes)


@lru_cache(16)
def _access(opt_outs: OptOuts, library: Library) -> Access:
    return Access(allow=(skill.id for skill in library if not opt_outs.cover(skill)))


class Host(NamedTuple):
    title: str
    event: str
    timeout: int  # in the host's own unit
    user_file: Callable[[], Path]  # where the hook is installed
    project_file: str
    opt_outs: Callable[[Sequence[Path]], OptOuts]  # given the project's folders, from its top down
    last_step: str = ""


def read_settings(path: Path) -> dict[str, Any]:
    """A host's JSON or TOML file. One that is missing or blank holds nothing."""
    text = read_text(path, MAX_SETTINGS) if path.is_file() else ""
    if path.suffix != ".toml":
        return json_edits.parse(text, path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML ({error})", "Correct that line.", path) from None


def found(settings: object, *keys: str, kind: type[Any] = list) -> Any:
    """The list or mapping under these keys; an empty one where there is anything else."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, kind) else kind()


def _claude_file() -> Path:
    return host_home(".claude") / "settings.json"


def _codex_file() -> Path:
    return host_home(".codex") / "hooks.json"


def _gemini_file() -> Path:
    return host_home(".gemini") / "settings.json"


def _claude_opt_outs(folders: Sequence[Path]) -> OptOuts:
    local = [each / ".claude" / name for each in folders for name in ("settings.json", "settings.local.json")]
    states: dict[str, object] = {}
    rules: list[str] = []
    for settings in map(read_settings, [_claude_file(), *local, *_MANAGED]):
        states |= found(settings, "skillOverrides", kind=dict)
        rules += map(str, found(settings, "permissions", "deny"))
    denied = [rule[1] for rule in map(_DENIED_SKILL.fullmatch, rules) if rule]
    hidden = [name for name, state in states.items() if state in ("off", "user-invocable-only")]
    return OptOuts(_names(hidden + denied), everything="Skill" in rules or "Skill(*)" in rules)


def _codex_opt_outs(_: Sequence[Path]) -> OptOuts:
    config = _codex_file().with_name("config.toml")
    rules = [rule for rule in found(read_settings(config), "skills", "config") if isinstance(rule, dict)]

    def disabled(key: str) -> list[str]:
        last_word = {str(rule[key]): rule.get("enabled") for rule in rules if key in rule}
        return [value for value, enabled in last_word.items() if enabled is False]

    paths = (config.parent / Path(path).expanduser() for path in disabled("path"))
    files = frozenset(path / "SKILL.md" if path.is_dir() else path for path in paths)
    return OptOuts(_names(disabled("name")), files | {file.resolve() for file in files})


def _gemini_opt_outs(folders: Sequence[Path]) -> OptOuts:
    files = [_gemini_file(), *(folder / ".gemini" / "settings.json" for folder in folders)]
    sections = [found(read_settings(file), "skills", kind=dict) for file in files]
    switches = [section["enabled"] for section in sections if "enabled" in section]
    disabled = _names(name for section in sections for name in found(section, "disabled"))
    return OptOuts(disabled, everything=switches[-1:] == [False])


def _names(given: Iterable[object]) -> frozenset[str]:
    return frozenset(str(name).lower() for name in given)


HOSTS = {
    "claude": Host(
        "Claude Code", "UserPromptSubmit", 5, _claude_file, ".claude/settings.local.json", _claude_opt_outs
    ),
    "codex": Host(
        "Codex",
        "UserPromptSubmit",
        5,
        _codex_file,
        ".codex/hooks.json",
        _codex_opt_outs,
        "Codex runs a new hook only once you have trusted it in /hooks.",
    ),
    "gemini": Host(
        "Gemini CLI", "BeforeAgent", 5000, _gemini_file, ".gemini/settings.json", _gemini_opt_outs
    ),
}


def host_of(event: dict[str, Any]) -> Host:
    if event.get("hook_event_name") == HOSTS["gemini"].event:
        return HOSTS["gemini"]
    return HOSTS["codex" if "turn_id" in event and "prompt_id" not in event else "claude"]
