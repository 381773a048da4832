"""The keyword analyser: text to terms, the same for skills and requests."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from Stemmer import Stemmer

# Scripts written without spaces: kana and Han.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_KANA = re.compile("[\u3040-\u30ff]")
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+(?:\+\+|#(?!\w)|['’][a-z]{{1,2}}\b)?")
_CAMEL_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_PLURAL_INITIALS = re.compile(r"(?<=^[b-df-hj-np-tv-xz]{3})s$")  # PDFs: the stemmer needs a vowel
_NOT_LATIN_LETTER = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u0370-\u03ff]")

_STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does for from had has have he her
    here him his i if in into is it its just me my of on or our please she should so some than that the their
    them then there these they this those to us was we were will with would you your
    的 了 吗 呢 吧 啊 我 你 您 请 帮 是 和 把 们 这 那 个 一 下 在 想 要 能 有 给 就 也 都 些 么 什""".split()  # noqa: SIM905
)

_stemmer = Stemmer("english", 0)
_stemming = threading.Lock()  # a Stemmer keeps state between calls


def normalise(text: str) -> str:
    """Text with one form for each character, and none that cannot be encoded."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.encode(errors="replace").decode())


def simplified(text: str) -> str:
    """Traditional Chinese in simplified characters, which most skills use and models know best."""
    return text if text.isascii() or _KANA.search(text) else _simplifier()(text)


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    return lru_cache(64)(OpenCC("t2s").convert)


def words(text: str) -> list[str]:
    """Words as written. A run of Chinese is one word."""
    return _WORD.findall(normalise(text))


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of(word)]


def phrases(terms: Sequence[str]) -> list[str]:
    """Neighbouring terms as pairs. Chinese terms are pairs already."""
    return [f"{one} {other}" for one, other in pairwise(terms) if one.isascii() and other.isascii()]


def count_terms(text: str) -> Counter[str]:
    """`Counter(terms(text))`, but quicker on long texts."""
    counts: Counter[str] = Counter()
    for word, times in Counter(words(text)).items():
        for term in terms_of(word):
            counts[term] = counts.get(term, 0) + times
    return counts


@lru_cache(maxsize=1 << 16)
def terms_of(word: str) -> tuple[str, ...]:
    if _UNSPACED_RUN.match(word):
        word = simplified(word)
        pairs = (word[start : start + 2] for start in range(len(word) - 1))
        return (*(character for character in word if character not in _STOP_WORDS), *pairs)
    word = re.split("['’]", word)[0]
    parts = _CAMEL_PART.findall(word) if word.isascii() and word.isalnum() else []
    forms = [
        _PLURAL_INITIALS.sub("", form.casefold()) for form in ([word, *parts] if len(parts) > 1 else [word])
    ]
    with _stemming:
        return tuple(_stemmer.stemWords([form for form in forms if form not in _STOP_WORDS]))


def spaced(name: str) -> str:
    """An identifier as plain words: `getUser_id` gives "get User id"."""
    return " ".join(
        " ".join(_CAMEL_PART.findall(word)) if word.isascii() and word.isalnum() else word
        for word in words(name)
    )


def is_english(text: str) -> bool:
    """Whether an English model can read this: Latin script, but for a stray symbol or name."""
    if text.isascii():
        return True
    foreign = len(_NOT_LATIN_LETTER.findall(text))
    return foreign * 20 <= len(text) - foreign


def is_chinese(text: str) -> bool:
    return not is_english(text) and bool(_UNSPACED_RUN.search(text)) and not _KANA.search(text)


def estimate_tokens(text: str) -> int:
    """About what an LLM's tokenizer would count: four ASCII characters, or one other, to a token."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain
