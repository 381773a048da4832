"""Splitting prose, in English and Chinese."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!\b[a-zA-Z]\.)(?<!\bvs\.)[\"')]?\s+|(?<=[。！？；])|\n")


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]
