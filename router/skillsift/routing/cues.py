"""Wording that shows a request to lean on the conversation, or to say too little."""

import re

from skillsift.encoding.terms import estimate_tokens, simplified, terms

_SHORT = 30  # tokens; a longer request states its own need

_FOLLOW_UP = re.compile(
    r"\b(?:the same|same (?:thing|again|for|with|but|as)|again|as well|likewise|ditto|instead|this time"
    r"|once more|redo|repeat|(?:the )?(?:next|other|second|last|another) ones?|the rest|(?:what|how) about)\b"
    r"|\bgo ahead and\b|\ba (?:bit|little)\b|\btoo\W*$"
    r"|^\W*(?:ok\w*\W+)?(?:and|now|also|but|then|actually|only|just)\b"
    r"|同样|一样|照样|照此|再|也|继续|下一|另一|剩下|换成|改成|这次|还有|^那|呢\W*$",
    re.IGNORECASE,
)
_ANY_ACTION = re.compile(
    r"\b(?:handle|process|deal with|take care of|do (?:something|anything|stuff|your thing|what\w*)|work on"
    r"|(?:have|take) a look|look (?:at|into|over)|sort (?:\w+ ){0,2}out|help(?: me)?(?: out)? with|see to"
    r"|something)\b|处理|弄|搞定?|看看|看(?=一?下)|帮忙|帮帮|怎么办",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:needs?|want|make|things?|stuff|one|quick\w*|bit|hey|hi|pls|thanks|attached|got|what|how|up|all"
    r"|help|fix|check|improve|better)\b"
    r"|一?下|[这那][个些份张批堆]?|[帮给替]我|麻烦|[你我把请吧了的好有个]|一?点|能不能|可以|东西|优化|改",
    re.IGNORECASE,
)
_ONE_WORD = 1.7  # a Chinese word of two characters gives three terms, and counts as 1


def is_follow_up(prose: str) -> bool:
    """As in "now do the same for page 3"."""
    return estimate_tokens(prose) <= _SHORT and bool(_FOLLOW_UP.search(simplified(prose)))


def is_terse(prose: str) -> bool:
    """As in "convert it" or "I have a PDF": one word says all that is said."""
    if estimate_tokens(prose) > _SHORT / 2:
        return False
    rest = _FILLER.sub(" ", _ANY_ACTION.sub(" ", simplified(prose)))
    return 0 < sum(1 if term.isascii() else 1 / 3 for term in terms(rest)) <= _ONE_WORD


def leaves_action_open(prose: str) -> bool:
    """As in "handle this"."""
    return bool(_ANY_ACTION.search(simplified(prose)))
