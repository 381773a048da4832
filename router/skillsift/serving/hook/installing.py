"""Putting the hook into a host's settings, and taking it out."""

import difflib
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from skillsift.errors import InputError, did_you_mean
from skillsift.files import TextFile, read_file, replacing
from skillsift.serving.hook import json_edits
from skillsift.serving.hook.hosts import HOSTS, MAX_SETTINGS, Host, found
from skillsift.serving.hook.project import options


class Installed(NamedTuple):
    path: tuple[json_edits.Step, ...]  # within the settings
    program: str
    flags: list[str]


class Change(NamedTuple):
    file: Path
    before: TextFile
    after: str

    def diff(self) -> str:
        texts = self.before.text.splitlines(), self.after.splitlines()
        return "\n".join(difflib.unified_diff(*texts, str(self.file), str(self.file), n=1, lineterm=""))

    def save(self) -> None:
        if _read(self.file) != self.before:
            raise InputError("has changed meanwhile, and was left as it is", "Run this again.", self.file)
        with replacing(self.file) as stream:
            stream.write(self.before.encode(self.after))


def host_named(name: str) -> Host:
    if name.lower() not in HOSTS:
        raise InputError(f"{name!r} is not a host", did_you_mean(name, HOSTS) or f"Use {', '.join(HOSTS)}.")
    return HOSTS[name.lower()]


def install(host: Host, file: Path, flags: Sequence[str]) -> Change:
    """One hook with these flags, in place of any that is there."""
    before = _read(file)
    settings = json_edits.parse(before.text, file)
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not isinstance(hooks.get(host.event, []), list):
        raise InputError(f"'hooks' holds no list under '{host.event}'", "Correct or remove it.", file)
    program, flags = _program(), list(_absolute(flags))
    if [(each.program, each.flags) for each in installed(host, settings)] == [(program[0], flags)]:
        return Change(file, before, before.text)
    command = shlex.join([*program, "hook", *flags])
    group = {"hooks": [{"type": "command", "command": command, "timeout": host.timeout}]}
    return Change(file, before, json_edits.appended(remove(host, file).after, ("hooks", host.event), group))


def remove(host: Host, file: Path) -> Change:
    before = _read(file)
    text = before.text
    while hook := next(installed(host, settings := json_edits.parse(text, file)), None):
        is_alone = len(settings["hooks"][host.event][hook.path[2]]["hooks"]) == 1
        text = json_edits.without(text, hook.path[:3] if is_alone else hook.path)
    return Change(file, before, text)


def installed(host: Host, settings: dict[str, Any]) -> Iterator[Installed]:
    for group_place, group in enumerate(found(settings, "hooks", host.event)):
        for place, hook in enumerate(found(group, "hooks")):
            match _words(found(hook, "command", kind=str)):
                case [program, "hook", *flags] if Path(program).stem == "skillsift":
                    pass
                case [program, "-m" | "-Pm", "skillsift", "hook", *flags]:
                    pass
                case _:
                    continue
            yield Installed(("hooks", host.event, group_place, "hooks", place), program, flags)


def _words(command: str) -> list[str]:
    """Empty for a pipeline or a list of commands: that is the user's own work, even if it calls the hook."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    return words if all(word.strip(lexer.punctuation_chars) for word in words) else []


def _read(file: Path) -> TextFile:
    return read_file(file, MAX_SETTINGS) if file.exists() else TextFile("", "utf_8", b"")


def _program() -> list[str]:
    """By its full path: a host's PATH is often not the terminal's."""
    script = shutil.which("skillsift", path=sysconfig.get_path("scripts"))
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-Pm", "skillsift"]


def _absolute(flags: Sequence[str]) -> Iterator[str]:
    """The hook will run in other folders."""
    given = options(flags, Path.cwd())
    for root in given.get("skills", ()):
        if Path(root).is_absolute() and not Path(root).exists():
            raise InputError("does not exist", "Name a folder of skills or a catalogue file.", root)
        yield from ("--skills", root)
    if "model" in given:
        yield from ("--model", given["model"])
    if "keywords_only" in given:
        yield "--keywords-only"
