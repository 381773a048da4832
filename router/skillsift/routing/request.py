"""A request, taken apart: what the user wrote, clause by clause, and what they pasted."""

import re
from typing import NamedTuple

from skillsift.encoding.sentences import sentences
from skillsift.encoding.terms import estimate_tokens, is_english, normalise, simplified
from skillsift.errors import InputError, LimitError

MAX_CHARACTERS = 1_000_000
MAX_CLAUSES = 256  # beyond this, the middle of a request counts by its keywords only

_SHORTEST_SENTENCE, _SHORTEST_STEP = 5, 2  # tokens
_LONGEST_CLAUSE = 600  # characters
_NEXT_STEP = re.compile(
    r"(?:,? and|,) (?=(?:then|also|finally|after that|afterwards)\b)"
    r"|(?:,? and|,) (?=[a-z-]{3,} (?:it|them|me|the|this|that|these|those|an?|my|our)\b)"  # a verb
    r"|,?(?=然后)|,(?=并|接着|接著|另外|同时|最后|顺便|再)"
    r"|(?<![合归吞一,])(?=并(?![不没非行列]|发(?![邮送给到])))"  # "and", unless it is part of a word
)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_MACHINE_LINE = re.compile(
    r"^(?: {4}|\t)(?![ \t]*(?:[-*]|\d+\.) )|^\W{0,2}\d{2,4}[-/:]\d\d[-/:]\d\d"
    r"|^\W?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)"
    r"|^Traceback |^(?:def|class|import|from \S+ import|const|func|return) |^[$>+@#]{1,3} ?\S*[-/=]|[{};]$"
)
_INVOKING = re.compile(r"[/$]\w[\w:-]*(?:\s|$)")
_POLITE = re.compile(r"(?<!\S)(?:an?|the|please|(?:can|could|would) you),? |[,.?!]+(?!\S)", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+ ?")


class Request(NamedTuple):
    prose: str
    pasted: str  # code, logs and data: a weak hint at the subject, and never an invocation
    clauses: tuple[str, ...]  # each may need a skill of its own
    skipped: str  # the middle of a request with too many clauses
    english: bool

    @property
    def gists(self) -> list[str]:
        """The clauses for the encoder, whose time goes by the token: a sixth shorter, and as telling."""
        return [_POLITE.sub("", clause).strip() or clause for clause in self.clauses]

    @classmethod
    def of(cls, text: str) -> Request:
        prose, pasted = _part_pasted(normalise(text))
        clauses = _clauses(simplified(prose or pasted))
        middle = slice(MAX_CLAUSES // 2, -MAX_CLAUSES // 2)
        skipped = "".join(f"\n{clause}" for clause in clauses[middle])
        del clauses[middle]
        return cls(prose, pasted, tuple(clauses), skipped, all(map(is_english, clauses)))


def check(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(
            f"A request is text, not {type(text).__name__}", "Pass the user's words as a string."
        )
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"The request has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}",
            "Route the part that states the need.",
        )


def _part_pasted(text: str) -> tuple[str, str]:
    if "\n" not in text and "```" not in text:
        return text.strip(), ""
    prose: list[str] = []
    pasted = _FENCED.findall(text)
    for line in _FENCED.sub("\n", text).splitlines():
        (pasted if _is_pasted(line.rstrip()) else prose).append(line)
    return "\n".join(prose).strip(), "\n".join(pasted).strip()


def _is_pasted(line: str) -> bool:
    if _INVOKING.match(line):
        return False
    return bool(_MACHINE_LINE.search(line)) or len(_LETTERS.sub("", line)) * 2 > len(line)


def _clauses(text: str) -> list[str]:
    """Sentences and steps. One too short to stand alone joins its neighbour."""
    joined: list[str] = []
    for sentence in _joined(sentences(text), _SHORTEST_SENTENCE):
        joined += _joined(_NEXT_STEP.split(sentence), _SHORTEST_STEP)
    pieces = (
        clause[start : start + _LONGEST_CLAUSE]
        for clause in joined
        for start in range(0, len(clause), _LONGEST_CLAUSE)
    )
    return list(dict.fromkeys(pieces))


def _joined(parts: list[str], shortest: int) -> list[str]:
    joined: list[str] = []
    for part in parts:
        is_short = joined and min(estimate_tokens(part), estimate_tokens(joined[-1])) < shortest
        joined.append(f"{joined.pop()} {part}" if is_short and len(joined[-1]) < _LONGEST_CLAUSE else part)
    return joined
