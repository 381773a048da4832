"""Wording that shows a request to lean on the conversation, or to say too little."""

import re

from skillsift.encoding.terms import estimate_tokens, terms

_FOLLOW_UP = re.compile(
    r"\b(?:the same|same (?:thing|again|for|with|but|as)|again|as well|likewise|ditto|instead|this time|once more"
    r"|redo|repeat|(?:the )?(?:next|other|second|last|another) ones?|the rest|(?:what|how) about)\b|\btoo\W*$"
    r"|^\W*(?:ok\w*\W+)?(?:and|now|also|but|then|actually|only|just)\b"
    r"|同样|同樣|一样|一樣|照样|照此|再|也|继续|繼續|下一|另一|剩下|换成|換成|改成|这次|這次|还有|還有|^那|呢\W*$",
    re.IGNORECASE,
)
_SHORT = 30  # tokens; a longer request states its own need

_ANY_ACTION = re.compile(
    r"\b(?:handle|process|deal with|take care of|do (?:something|anything|stuff|your thing|what\w*)|work on|fix(?: up)?"
    r"|(?:have|take) a look(?: at)?|look (?:at|into|over)|sort (?:\w+ ){0,2}out|help(?: me)?(?: out)?|see to|check"
    r"|improve|better|something)\b|处理|處理|弄|搞定?|看看|看(?=一?下)|帮忙|幫忙|帮帮|优化|優化|改改|怎么办|怎麼辦",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:need|needs|want|make|thing|things|stuff|one|quick\w*|bit|hey|hi|pls|thanks|attached|got|what|how|up|all)\b"
    r"|一?下|[这這那][个個些份张張批堆]?|[帮幫给給替]我|麻烦|麻煩|[你我把请請吧了的好]|一?点|能不能|可以|东西|東西",
    re.IGNORECASE,
)


def is_follow_up(prose: str) -> bool:
    """As in "now do the same for page 3"."""
    return estimate_tokens(prose) <= _SHORT and bool(_FOLLOW_UP.search(prose))


def is_vague(prose: str) -> bool:
    """As in "handle this file": it names a thing, but not what to do with it."""
    if estimate_tokens(prose) > _SHORT or not _ANY_ACTION.search(prose):
        return False
    rest = _FILLER.sub(" ", _ANY_ACTION.sub(" ", prose))
    return (
        0 < sum(1 if term.isascii() else 1 / 3 for term in terms(rest)) <= 1.7
    )  # a Chinese word gives three
