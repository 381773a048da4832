"""Skills that a request asks for by name."""

import re
from collections.abc import Iterator

from skillsift.index.library import Library
from skillsift.routing.access import Eligibility

# A name counts where it stands alone: not within a path, an address or an expression.
_BEFORE = r"(?<![A-Za-z0-9_/\\.~$@=:{}<>-])"
_AFTER = r"(?![A-Za-z0-9_/\\(\[=@-]|\.[A-Za-z0-9_]| = )"
_WITH_SIGIL = re.compile(rf"{_BEFORE}[/$](\w++(?:[-.:]\w++)*+){_AFTER}")
_MULTI_PART = re.compile(
    rf"{_BEFORE}(?:[A-Za-z0-9]++(?:[-_.:]++[A-Za-z0-9]++)++|[A-Za-z][a-z0-9]++[A-Z][A-Za-z0-9]*+){_AFTER}"
)
_INLINE_CODE = re.compile(r"`[/$]?[\w.:-]+`|(`[^`\n]*`)")
_ASCII_START = re.compile(r"[A-Za-z0-9_.:-]*")


def invoked(prose: str, library: Library, eligibility: Eligibility) -> list[int]:
    """Their rows, in the order of mention. Only `/name` and `$name` unlock a manual skill."""
    prose = _INLINE_CODE.sub(lambda code: " " if code[1] else code[0], prose)
    mentions = sorted(_mentions(prose, library))
    rows = (
        row
        for _, name, sigil in mentions
        for row in _rows(name, library)
        if (eligibility.invocable if sigil else eligibility.eligible)[row]
    )
    return list(dict.fromkeys(rows))


def _mentions(prose: str, library: Library) -> Iterator[tuple[int, str, bool]]:
    yield 0, prose.strip("`'\" .!?。"), False
    for found in _WITH_SIGIL.finditer(prose):
        name = found[1]
        if not _rows(name, library):  # Chinese follows a name without a space
            name = _ASCII_START.findall(name)[0]
        if not (found[0][0] == "$" and name.isupper()):  # $PATH is a variable
            yield found.start(), name, True
    for found in _MULTI_PART.finditer(prose):
        # "GitHub" in prose is a word, even where a skill is named github.
        if not found[0].isalnum() or any(
            library.records[row].name == found[0] for row in _rows(found[0], library)
        ):
            yield found.start(), found[0], False


def _rows(name: str, library: Library) -> list[int]:
    return library.rows(name) if name.casefold() in library.by_name else []
