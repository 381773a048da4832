"""What the hook remembers of a conversation. Prompts stay in memory; only pointers' marks reach the disk."""

import json
import os
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from skillsift.catalog.skill import Skill
from skillsift.errors import StorageError
from skillsift.files import replacing
from skillsift.serving.adapters.conversation import field, text_of

_CONVERSATIONS, _PROMPTS, _CHARACTERS = 256, 4, 4000  # kept in memory
_UNUSED = 30 * 86_400  # seconds after which a conversation's marks go
_TRANSCRIPT_END = 1 << 20  # bytes


class Conversation:
    """With no file for its marks, it forgets them when the process ends."""

    def __init__(self, marks: Path | None = None, transcript: str = "") -> None:
        self._file, self._lock = marks, threading.Lock()
        self._prompts = deque((prompt[:_CHARACTERS] for prompt in _prompts_in(transcript)), _PROMPTS)
        self._marks: set[bytes] = set()
        if marks:
            with suppress(OSError):
                self._marks.update(marks.read_bytes().split())
            _remove_unused(marks.parent)

    def add(self, prompt: str) -> list[str]:
        """Note a prompt, and give the ones before it."""
        with self._lock:
            if (
                self._prompts and self._prompts[-1] == prompt[:_CHARACTERS]
            ):  # a transcript may hold it already
                self._prompts.pop()
            earlier = list(self._prompts)
            self._prompts.append(prompt[:_CHARACTERS])
            return earlier

    def unseen(self, skills: Iterable[Skill]) -> list[Skill]:
        return [skill for skill in skills if _mark(skill) not in self._marks]

    def saw(self, skills: list[Skill]) -> None:
        with self._lock:
            self._marks.update(map(_mark, skills))
            if skills and self._file:
                with suppress(StorageError), replacing(self._file, durable=False) as stream:
                    stream.write(b"\n".join(self._marks))


class Conversations:
    def __init__(self) -> None:
        self._known = lru_cache(_CONVERSATIONS)(Conversation)

    def of(self, session: str, transcript: str, cache: Path) -> Conversation:
        marks = cache / "conversations" / xxh3_64_hexdigest(session.encode())
        return self._known(marks, transcript) if session else Conversation(None, transcript)


def _mark(skill: Skill) -> bytes:
    return xxh3_64_hexdigest(os.fsencode(f"{skill.path} {skill.name}")).encode()


def _remove_unused(folder: Path) -> None:
    with suppress(OSError):
        for file in folder.iterdir():
            if file.stat().st_mtime < time.time() - _UNUSED:
                file.unlink()


def _prompts_in(transcript: str) -> Iterator[str]:
    """For a conversation that began before this process. Hosts promise no format, so this is a best try."""
    with suppress(OSError, ValueError):
        if (path := Path(transcript)).is_file():
            with path.open("rb") as stream:
                stream.seek(max(path.stat().st_size - _TRANSCRIPT_END, 0))
                yield from filter(None, (_prompt(line) for line in stream if b'"user' in line))


def _prompt(line: bytes) -> str:
    try:
        entry = json.loads(line)
    except ValueError, RecursionError:
        return ""
    if field(payload := field(entry, "payload"), "type") == "user_message":  # Codex
        return text_of(field(payload, "message"))
    if field(entry, "type") == "user" and not field(entry, "isMeta"):  # Claude Code, Gemini CLI
        return text_of(field(field(entry, "message") or entry, "content"))
    return ""
