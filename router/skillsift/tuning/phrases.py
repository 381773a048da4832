"""The words and short phrases of a text that could name its subject, in English and Chinese."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from skillsift.encoding.terms import normalise, terms, terms_of, words

_PLAIN = frozenset(
    terms(
        """able above across actually after again against ahead all almost already also always another
        anyone anything around ask assist available away back because before below besides best between
        both cannot certain come currently don doesn done down during each either else enough especially
        etc even ever every few get give given go good got great hello help hey hi how however interested
        isn kindly know let like look lot made make many may maybe might more most much must need next no
        nor not now off often ok okay once one only other out over own particular per possible provide
        quite rather really regarding related same say see several shall show since someone something
        specific still such sure take tell thank thing though through too toward try under until up upon
        use used various very via want way well what whatever when where whether which while who whom
        whose why wish within without wonder yes yet
        today tomorrow yesterday"""
    )
)
# Chinese has no spaces, but its grammar words stand between those that name things.
_CHINESE_GRAMMAR = re.compile(
    r"[请請]问|[帮幫][我忙助]?|麻[烦煩]|[谢謝]{2}|一[下个個些份张張篇次]|[这這那哪][个個些份张張篇里裡段]?|什[么麼]|怎[么麼][样樣]?"
    r"|如何|可以|能否|是否|需要|想要?|知道|告[诉訴]|多少|以及|然[后後]|[并並]且|所有|[关關][于於]|[进進]行|[我你您他她它][们們]?|有[没沒]有|能不能|看看|里面|[里裡](?=的)"
    r"|[而的了吗嗎呢吧啊是和或把将將给給在与與从從很都也就又请請]"
)
_CHINESE_LENGTHS = range(2, 6)  # characters
_LOOSE_END = re.compile(
    r"^[里裡有到要个個得看再还還能没沒不几幾该該]|[里裡有到要个個得看再还還做够夠下来來去成为為几幾]$"
)
_TOKEN = re.compile(r"[!-~]+")
_ARGUMENT = re.compile(r"[@/\\_=0-9]|\w\.\w")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_CLAUSE_END = re.compile(r"[^\w\s+#'’-]|\n")


def spellings(text: str) -> dict[str, str]:
    """Each term of a text, and the word that spells it; "" where no word that says anything does."""
    spelled: dict[str, str] = {}
    for word in dict.fromkeys(words(text)):
        held = terms_of(word)
        if _is_unspaced(word):
            whole = _chinese_words(word)
            for term in (term for term in held if len(term) > 1):
                spelled[term] = spelled.get(term) or next((each for each in whole if term in each), "")
        else:
            for term in filter(_says_something, held):
                spelled.setdefault(term, word.lower())
    return spelled


def phrases(texts: Sequence[str], longest: int) -> list[str]:
    """Runs of up to `longest` telling words. Numbers, addresses, files and passing names are no subject."""
    texts = [_TOKEN.sub(_unless_argument, normalise(text)) for text in texts]
    names = Counter(name.lower() for text in texts for name in set(_NAME.findall(text)))
    passing = {name for name, count in names.items() if count == 1}
    found = [
        " ".join(run[start : start + length])
        for text in texts
        for run in _runs(text, passing)
        for length in range(1, longest + 1)
        for start in range(len(run) - length + 1)
    ]
    return list(dict.fromkeys(found + _chinese_phrases(texts)))


def _unless_argument(token: re.Match[str]) -> str:
    return "," if _ARGUMENT.search(token[0]) else token[0]


def _runs(text: str, left_out: set[str]) -> Iterator[list[str]]:
    for clause in _CLAUSE_END.split(text):
        plain = (re.split("['’]", word.lower())[0] for word in words(clause))
        for is_wanted, run in groupby(plain, lambda word: _is_telling(word) and word not in left_out):
            if is_wanted:
                yield list(run)


def _chinese_phrases(texts: Sequence[str]) -> list[str]:
    """With no dictionary, a phrase is what grammar words bound, or what several texts repeat."""
    stretches = [
        [part for run in filter(_is_unspaced, words(text)) for part in _CHINESE_GRAMMAR.split(run)]
        for text in texts
    ]
    holders = Counter(piece for own in stretches for piece in dict.fromkeys(_pieces(own)))
    repeated = [piece for piece, count in holders.items() if count > 1]
    parts = {
        part for piece in repeated for part in (piece[1:], piece[:-1]) if holders[part] == holders[piece]
    }
    whole = [stretch for own in stretches for stretch in own if len(stretch) in _CHINESE_LENGTHS]
    found = whole + [piece for piece in repeated if piece not in parts]
    return [phrase for phrase in found if not _LOOSE_END.search(phrase)]


def _pieces(stretches: list[str]) -> Iterator[str]:
    for stretch in stretches:
        for length in _CHINESE_LENGTHS:
            yield from (stretch[start : start + length] for start in range(len(stretch) - length + 1))


def _is_unspaced(word: str) -> bool:
    return word[0] >= "\u3040" and not "\uac00" <= word[0] <= "\ud7af"  # kana and Han, but not Hangul


def _is_telling(word: str) -> bool:
    held = terms_of(word)
    return bool(held) and not _is_unspaced(word) and _says_something(held[0])


def _says_something(term: str) -> bool:
    return len(term) > 1 and term not in _PLAIN and not term.isdigit()


def _chinese_words(run: str) -> list[str]:
    return [word for stretch in _CHINESE_GRAMMAR.split(run) for word in _pairs(stretch)]


def _pairs(stretch: str) -> list[str]:
    """Most Chinese words have two characters. An odd one out joins the last."""
    cuts = [*range(0, len(stretch) - 1, 2), len(stretch)]
    return [stretch[start:end] for start, end in pairwise(cuts)]
