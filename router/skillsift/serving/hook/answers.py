"""From a host's JSON to the lines that the hook adds."""

import json
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, SkillsiftError
from skillsift.files import parse_json
from skillsift.routing import rendering
from skillsift.routing.request import MAX_CHARACTERS
from skillsift.serving.hook.client import ANSWERED, FAILED
from skillsift.serving.hook.conversations import Conversations
from skillsift.serving.hook.hosts import host_of
from skillsift.serving.hook.project import Project
from skillsift.serving.hook.routers import Routers

_BUDGET = 1000  # tokens; hosts move a reply of about 2,500 to a file
_MATCH = "skillsift, the user's skill router, found these skills for this request."
_UNCLEAR = "skillsift, the user's skill router, found that this request could mean any of these skills."
_LOCATIONS = "A location is a skill's main file."

_log = logging.getLogger("skillsift")

Send = Callable[[bytes], object]


class Answers:
    def __init__(self) -> None:
        self._routers, self._conversations = Routers(), Conversations()

    def reply(self, verb: str, folder: bytes, flags: list[bytes], payload: bytes, *, send: Send) -> None:
        """`folder` and `flags` are the client's own. The verb is "prompt" or "check"."""
        try:
            here, arguments = Path(os.fsdecode(folder)), [os.fsdecode(flag) for flag in flags]
            if verb == "check":
                self._routers.check(Project.of(here, here, arguments).settings)
                send(ANSWERED)
            else:
                self._answer(_event(payload), here, arguments, send)
        except ConnectionError:
            raise
        except Exception as error:
            _log.warning("%s", error, exc_info=not isinstance(error, SkillsiftError))
            send(FAILED + str(error).encode(errors="replace"))

    def _answer(self, event: dict[str, Any], here: Path, arguments: list[str], send: Send) -> None:
        host, request = host_of(event), event["prompt"][:MAX_CHARACTERS]
        project = Project.of(here / _text(event, "cwd"), here, arguments)
        conversation = self._conversations.of(
            _text(event, "session_id"), _text(event, "transcript_path"), project.settings.cache
        )
        history = conversation.add(request)
        if not (router := self._routers.ready(project.settings, request)):
            send(ANSWERED)
            return
        access = host.opt_outs(project.folders).access(router.skills)
        selection = router.route(request, history=list(filter(router.is_ready, history)), access=access)
        new = conversation.unseen([*(match.skill for match in selection), *selection.always])
        pointers = _pointers(new, selection.outcome == "unclear")
        output = {"hookSpecificOutput": {"hookEventName": host.event, "additionalContext": pointers}}
        send(ANSWERED + (json.dumps(output).encode() + b"\n" if new else b""))
        # Only now, since `send` fails where the client gave up; and only those that the budget had room for.
        conversation.saw(new[: pointers.count("<skill>")])


def _event(payload: bytes) -> dict[str, Any]:
    event = parse_json(payload.decode("utf-8-sig", errors="replace"), "the host's input")
    if not isinstance(event, dict) or not isinstance(event.get("prompt"), str):
        raise InputError("The host's input holds no prompt", "Add the hook with `skillsift hook --install`.")
    return event


def _text(event: dict[str, Any], key: str) -> str:
    return value if isinstance(value := event.get(key), str) else ""


def _pointers(skills: Sequence[Skill], unclear: bool) -> str:
    """Statements only: text that gives orders can trip a host's defences against injection."""
    block = rendering.prompt(skills, unclear=False, budget=_BUDGET, instructions=False, listing=(0, 0))
    return f"{_UNCLEAR if unclear else _MATCH} {_LOCATIONS}\n{block}"
