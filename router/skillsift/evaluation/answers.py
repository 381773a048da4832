"""What a chat model answers, which is seldom JSON alone."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

Ask = Callable[[str], str]  # a prompt to the answer

_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)


def json_in(answer: str, opening: str) -> object:
    """The first JSON value that starts with `opening`, amid any prose or code fence; or None."""
    text = _THOUGHTS.sub("", answer)
    for start in re.finditer(re.escape(opening), text):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(text, start.start())[0]
    return None


def strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]
