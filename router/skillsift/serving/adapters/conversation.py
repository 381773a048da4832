"""A conversation as routing sees it: what the user asked, and which tools the model called."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from skillsift.routing.request import MAX_CHARACTERS

_OPEN_REQUESTS = 3


class Call(NamedTuple):
    name: str
    arguments: object  # a mapping, or its JSON

    @property
    def query(self) -> str:
        """What a call of the search tool asks for. A model may write anything here."""
        arguments = self.arguments
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        query = arguments.get("query") if isinstance(arguments, Mapping) else arguments
        return query if isinstance(query, str) else ""


class Conversation(NamedTuple):
    requests: list[str]
    calls: list[Call]
    first_open: int  # a model may ask back before it acts, so a request is open until a call follows it

    @classmethod
    def of(cls, events: Iterable[str | Call]) -> Conversation:
        requests: list[str] = []
        calls: list[Call] = []
        first_open = acted_on = 0
        for event in events:
            if isinstance(event, Call):
                calls.append(event)
                acted_on = len(requests)
            elif event.strip():
                requests.append(event[:MAX_CHARACTERS])
                first_open = max(acted_on, len(requests) - _OPEN_REQUESTS)
        return cls(requests, calls, first_open)


def field(item: object, name: str) -> Any:
    """SDKs take dictionaries and return objects, so a list of messages holds both."""
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


def text_of(content: object) -> str:
    """The words in a message's content, without its images, files and tool results."""
    parts = content if isinstance(content, list | tuple) else [content]
    texts = (part if isinstance(part, str) else field(part, "text") for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))
