"""What is searched of a skill: its words by field, its passages, and what it says that it is not for."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import chain, islice
from typing import Any, NamedTuple

from skillsift.catalog.skill import Skill
from skillsift.encoding.sentences import sentences
from skillsift.encoding.terms import estimate_tokens, is_chinese, is_english, normalise, spaced

_SUMMARY_CHARACTERS = 600
_BOUNDARY_LINES = 4
_PASSAGE_CHARACTERS = 240
_PASSAGE_BUDGET = 260  # tokens of a skill's own prose; embedding is most of a build's time
_SCHEMA_DEPTH = 4

_FENCE_OR_HEADING = re.compile(r"^[ \t]*(?:(```|~~~)|#{1,6}[ \t]+(.*)$)", re.MULTILINE)
_USE_HEADING = re.compile(
    r"when to (use|apply|activate|invoke)|use (this skill )?when|use cases|trigger"
    r"|example (request|prompt|quer)|使用场景|适用场景|触发条件|触发时机|何时使用",
    re.IGNORECASE,
)
_BOUNDARY_HEADING = re.compile(
    r"when not to|not for\b|(do not|don't) use|out of scope|不适用|不适合|何时不|不要使用", re.IGNORECASE
)
# Each form captures the thing that the skill is not for.
_BOUNDARY = re.compile(
    r"(?:\b(?:do not|don't|never|should not|must not) (?:be )?(?:use|trigger|invoke|activate)d?"
    r"(?: (?:this skill|this|it))?(?: for| when| if| on| to|:)"
    r"|\bnot (?:(?:intended|meant|suitable|designed|used?) )?for\b|^does not (?:handle|cover|support)"
    r"|不适用于?|不适合|不用于|不要用于|请勿用于|不负责|不处理)[:\s]*(.*)"
    r"|^for (.+?),? (?:see|prefer) \S+.*"
    r"|^for (.+?),? use (?!this|when|it\b)(?:the )?`?\w+[-_:][\w:-]+.*"
    r"|^(?:for|if|when|to) (.+?),? (?:use|run) .*\binstead\b.*",
    re.IGNORECASE,
)
_BOUNDARY_HINT = re.compile(r"^.*(?:[Nn][Oo][Tt] (?:for|use)\b|on't use|不适[用合]).*$", re.MULTILINE)
_MARKUP = re.compile(r"<!--.*?-->|\]\([^)]*\)|[*`>|\[\]]|^\s*(?:[-+]|\d+[.)])\s+")


class Kind(IntEnum):
    """A passage's part in a skill. A skill's passages are stored in this order."""

    SUMMARY = 0  # one: the name and the description
    DETAIL = 1
    EXAMPLE = 2
    BOUNDARY = 3  # never counts for the skill


class Fields(NamedTuple):
    """The texts that keywords are counted in."""

    name: str
    description: str
    tags: str
    examples: str
    detail: str
    boundaries: str
    glossed: str  # counts by the English glosses of its Chinese words


class Document:
    def __init__(self, skill: Skill, lessons: Sequence[str] = ()) -> None:
        """`lessons` are labelled requests, which count as the skill's examples."""
        self._name = skill.name
        self._tags = normalise(", ".join(skill.tags))
        self._requests = [normalise(text) for text in (*skill.examples, *lessons)]
        # By their everyday words, a few Chinese lessons would give an English skill every Chinese request.
        apart = set(filter(is_chinese, map(normalise, lessons))) if is_english(skill.description) else set()
        self._examples = [text for text in self._requests if text not in apart]
        self._about, stated = _sort_sentences(f"{skill.description}\n{skill.when_to_use}")
        self._uses, self._other, ruled_out = _sort_body(normalise(skill.body))
        self._parameters = list(_parameters(skill.input_schema or {}))
        declared = [_without_lead(normalise(text)) for text in skill.not_for]
        self.boundaries = [*declared, *stated, *islice(_lines(ruled_out), _BOUNDARY_LINES)]

    def fields(self) -> Fields:
        return Fields(
            name=self._name,
            description="\n".join(self._about),
            tags=self._tags,
            examples="\n".join(self._examples),
            detail="\n".join([*self._uses, *self._other, *self._parameters]),
            boundaries="\n".join(self.boundaries),
            glossed="\n".join([self._name, *self._about, self._tags, *self._requests]),
        )

    def passages(self) -> list[tuple[Kind, str]]:
        """The texts to embed, those that say most about the skill's use first."""
        name = spaced(self._name)
        details = chain(
            [name] if " " in name else [],  # one word alone has too many meanings
            [self._tags, *(self._about if len(self._about) > 1 else [])],
            _lines(self._uses),
            ["; ".join(self._parameters)],
            _lines(self._other),
        )
        return [
            (Kind.SUMMARY, f"{name}: {' '.join(self._about)}"[:_SUMMARY_CHARACTERS]),
            *((Kind.DETAIL, text) for text in _within_budget(details)),
            *((Kind.EXAMPLE, text[:_SUMMARY_CHARACTERS]) for text in self._requests if text.strip()),
            *((Kind.BOUNDARY, text[:_PASSAGE_CHARACTERS]) for text in self.boundaries if text.strip()),
        ]


def _without_lead(phrase: str) -> str:
    return next(iter(_sort_sentences(phrase)[1]), phrase)


def _sort_sentences(text: str) -> tuple[list[str], list[str]]:
    """Sentences about what a skill does, and the things that it says it is not for."""
    about, boundaries = [], []
    for sentence in sentences(normalise(text)):
        if boundary := _BOUNDARY.search(sentence):
            boundaries.append(boundary[boundary.lastindex or 0].strip(" .。"))
            sentence = sentence[: boundary.start()].strip(" ,(-—")
        if sentence:
            about.append(sentence)
    return about, boundaries


def _sort_body(body: str) -> tuple[list[str], list[str], list[str]]:
    """A body's sections on when to use the skill, the rest, and those on when not to."""
    uses: list[str] = []
    other: list[str] = []
    ruled_out: list[str] = []
    for heading, text in _sections(body):
        if _BOUNDARY_HEADING.search(heading):
            ruled_out.append(text)
            continue
        text = _BOUNDARY_HINT.sub(lambda line: " ".join(_sort_sentences(line[0])[0]), text)
        if _USE_HEADING.search(heading):
            uses.append(text)
        else:
            other.append(f"#{heading}\n{text}")
    return uses, other, ruled_out


def _sections(body: str) -> Iterator[tuple[str, str]]:
    heading, start, fenced = "", 0, False
    for mark in _FENCE_OR_HEADING.finditer(body):
        if mark[1]:
            fenced = not fenced
        elif not fenced:
            yield heading, body[start : mark.start()]
            heading, start = mark[2], mark.end()
    yield heading, body[start:]


def _lines(sections: Sequence[str]) -> Iterator[str]:
    """Lines of prose, without markup, headings or code."""
    for section in sections:
        for prose in re.split("```|~~~", section)[::2]:
            for line in prose.splitlines():
                if not line.startswith("#") and len(text := _MARKUP.sub(" ", line).strip()) > 7:
                    yield " ".join(text.split())


def _within_budget(texts: Iterator[str]) -> list[str]:
    chosen: dict[str, None] = {}
    left = _PASSAGE_BUDGET
    for text in texts:
        if left <= 0:
            break
        if (passage := text[:_PASSAGE_CHARACTERS]) and passage not in chosen:
            chosen[passage] = None
            left -= estimate_tokens(passage) + 4
    return list(chosen)


def _parameters(schema: Any, depth: int = 0) -> Iterator[str]:
    if not isinstance(schema, dict) or depth > _SCHEMA_DEPTH:
        return
    yield from _parameters(schema.get("items"), depth + 1)
    properties = schema.get("properties")
    for name, field in properties.items() if isinstance(properties, dict) else ():
        if isinstance(field, dict):
            choices = field["enum"] if isinstance(field.get("enum"), list) else []
            yield normalise(
                " ".join(map(str, [f"{spaced(name)}:", field.get("description", ""), *choices]))
            ).strip()
            yield from _parameters(field, depth + 1)
