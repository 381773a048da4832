"""Names that every model API accepts for a tool."""

import re

from xxhash import xxh32_hexdigest

_ILLEGAL = re.compile(r"[^A-Za-z0-9_-]+")
_LONGEST = 64


def tool_name(name: str, skill_id: str, *, unique: bool) -> str:
    """The name itself where it will do; else its legal part, and a mark that is this skill's alone."""
    if unique and len(name) <= _LONGEST and not _ILLEGAL.search(name):
        return name
    mark = xxh32_hexdigest(skill_id.encode(errors="replace"))
    return f"{_ILLEGAL.sub('_', name).strip('_')[: _LONGEST - len(mark) - 1] or 'skill'}_{mark}"
