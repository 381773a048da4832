"""What failing cases suggest for each skill: tags, example requests and not-for phrases."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from skillsift.catalog.overlay import Edit
from skillsift.encoding.terms import terms
from skillsift.evaluation.decision import Decision
from skillsift.routing.router import Router
from skillsift.tuning.phrases import phrases

MOST_TAGS = 5
MOST_LINES = 3  # examples, and likewise not-for phrases

_TAG_WORDS = 2
_BOUNDARY_WORDS = 3
_SHORTLIST = 24  # phrases of one skill that are embedded
_KNOWN_TERM = 0.5  # of a new term's worth, for one that the skill has already
_GUARDED_TERM = 4  # times its worth, for one of a request that others' edits would take from the skill
_MOST_ELSEWHERE = 8  # other skills' requests that may have a new term, for each of the skill's own
_MEANING = 0.3
_NEARER_SKILLS = 0.3  # the share of the library that may be nearer to a tag than its own skill is
_FEWEST_MISLED = 2  # requests, before a tag is dropped
_LONGEST_EXAMPLE = 200  # characters
_OPENING = 1000  # characters of a request that phrases are taken from


class Proposer:
    """Knows what each skill's requests say. A subclass proposes one kind of edit."""

    def __init__(self, router: Router, decisions: Sequence[Decision]) -> None:
        self.router = router
        self.own: defaultdict[str, list[str]] = defaultdict(list)  # the requests that need a skill
        self.missed: defaultdict[str, list[str]] = defaultdict(list)  # those of them that go wrong
        self.taken: defaultdict[str, list[Decision]] = defaultdict(list)  # where it is wrongly first
        self.guarded: defaultdict[str, list[str]] = defaultdict(list)  # those that others' edits endanger
        for decision in decisions:
            if not decision.case.history:  # a follow-up says nothing by itself
                self._note(decision)
        self.said = {each.case.request: set(terms(each.case.request[:_OPENING])) for each in decisions}
        self._requests_with = Counter(term for said in self.said.values() for term in said)

    def skills(self) -> list[str]:
        """Those that the failing cases call for an edit of."""
        raise NotImplementedError

    def edit(self, skill: str, refused: Collection[str]) -> Edit:
        raise NotImplementedError

    def text_of(self, skill: str) -> str:
        library = self.router.skills
        return library.document(library.row(skill)).fields().glossed

    def words_of(self, skill: str, text: str) -> set[str]:
        """The terms of the text, and of the requests that need the skill."""
        return set(terms(text)).union(*(self.said[request] for request in self.own.get(skill, [])))

    def uses(self, phrase: str, requests: Sequence[str]) -> int:
        parts = set(terms(phrase))
        return sum(parts <= self.said[request] for request in set(requests))

    def counts(self, requests: Sequence[str]) -> Counter[str]:
        return Counter(term for request in dict.fromkeys(requests) for term in self.said[request])

    def worths(self, requests: Sequence[str]) -> dict[str, float]:
        """A term is worth more as it recurs in these requests, and is rare in the others."""
        size = len(self.said) + 20
        return {
            term: count * math.log(size / (1 + self._requests_with[term] - count)) ** 2
            for term, count in self.counts(requests).items()
        }

    def _note(self, decision: Decision) -> None:
        case = decision.case
        for name in case.expect:
            self.own[name].append(case.request)
            if name in decision.missing or not decision.is_hit:
                self.missed[name].append(case.request)
        if decision.selected and decision.selected[0] not in case.expect:
            is_judged = case.expect or decision.is_off_topic or not decision.is_clear
            if is_judged:
                self.taken[decision.selected[0]].append(decision)


class Tags(Proposer):
    def __init__(self, router: Router, decisions: Sequence[Decision]) -> None:
        super().__init__(router, decisions)
        self.candidates = cache(self._candidates)

    def skills(self) -> list[str]:
        return [*self.missed, *(skill for skill in self.taken if self._misleading(skill))]

    def edit(self, skill: str, refused: Collection[str]) -> Edit:
        """Each tag in turn is the one that adds most to those before it."""
        worths, fits = self.candidates(skill, tuple(self.guarded[skill]))
        worths, tags = dict(worths), list[str]()
        dropped = [tag for tag in self._misleading(skill) if tag not in refused][:MOST_TAGS]
        spoilt = {term for tag in refused for term in terms(tag)}
        allowed = {tag: fit for tag, fit in fits.items() if spoilt.isdisjoint(terms(tag))}
        while allowed and len(tags) + len(dropped) < MOST_TAGS:
            best = max(allowed, key=lambda tag: allowed[tag] * _worth(tag, worths))
            if not _worth(best, worths):
                break
            tags.append(best)
            worths |= dict.fromkeys(terms(best), 0)
        return Edit(add_tags=tuple(tags), drop_tags=tuple(dropped))

    def _candidates(self, skill: str, guarded: tuple[str, ...]) -> tuple[dict[str, float], dict[str, float]]:
        """Terms with their worth, and phrases with a factor for how near they are to the skill in meaning."""
        requests, known = self.own.get(skill, []), set(terms(self.text_of(skill)))
        urgent = set[str]().union(*(self.said[request] for request in guarded))
        worths = {
            term: worth * (_KNOWN_TERM if term in known else 1) * (_GUARDED_TERM if term in urgent else 1)
            for term, worth in self.worths(requests).items()
        }
        has = {tag.casefold() for tag in self.router.skill(skill).tags}
        common = self._common(requests) - known
        phrased = _phrases(requests, _TAG_WORDS)
        found = [phrase for phrase in phrased if phrase not in has and common.isdisjoint(terms(phrase))]
        shortlist = sorted(found, key=lambda phrase: -_worth(phrase, worths))[:_SHORTLIST]
        if self.router.settings.keywords_only or not shortlist:
            return worths, dict.fromkeys(shortlist, 1.0)
        vectors, centroids = self.router.embed(shortlist)
        cosines = vectors @ centroids.T
        own = cosines[:, self.router.skills.row(skill)]
        fits = np.exp(_MEANING * (own - own.mean()) / (own.std() + 1e-6))
        is_near = (cosines > own[:, None]).mean(axis=1) <= _NEARER_SKILLS
        # Jargon means nothing to a model, but proves itself by recurring.
        return worths, {
            phrase: fit
            for phrase, fit, near in zip(shortlist, fits.tolist(), is_near, strict=True)
            if near or self.uses(phrase, requests) > 1
        }

    def _common(self, requests: Sequence[str]) -> set[str]:
        """Terms that would draw far more of other skills' requests than of these."""
        here = self.counts(requests)
        return {term for term, n in here.items() if self._requests_with[term] - n > _MOST_ELSEWHERE * n}

    def _misleading(self, name: str) -> list[str]:
        """Tags that draw others' requests, and are in neither the skill's description nor its requests."""
        skill, taken = self.router.skill(name), [each.case.request for each in self.taken.get(name, [])]
        borne_out = self.words_of(name, f"{skill.name} {skill.description} {skill.when_to_use}")
        return [
            tag
            for tag in skill.tags
            if not borne_out.issuperset(terms(tag)) and self.uses(tag, taken) >= _FEWEST_MISLED
        ]


class Examples(Proposer):
    def skills(self) -> list[str]:
        return list(self.missed)

    def edit(self, skill: str, refused: Collection[str]) -> Edit:
        """A request for several skills is no example of any one."""
        shared = {request for other in self.own if other != skill for request in self.own[other]}
        requests = [*self.guarded[skill], *self.missed.get(skill, [])]
        lines = (" ".join(request.split()) for request in requests if request not in shared)
        known = {*refused, *self.router.skill(skill).examples}
        new = [line for line in dict.fromkeys(lines) if len(line) <= _LONGEST_EXAMPLE and line not in known]
        return Edit(examples=tuple(new[:MOST_LINES]))


class Boundaries(Proposer):
    def skills(self) -> list[str]:
        return list(self.taken)

    def edit(self, skill: str, refused: Collection[str]) -> Edit:
        """Phrases of the requests that a skill must not get, in words that it and its requests never use."""
        failed = [each.case for each in self.taken.get(skill, []) if not each.passed]
        requests = [case.request for case in failed]
        its_own = self.words_of(skill, self.text_of(skill))
        worths = {term: worth for term, worth in self.worths(requests).items() if term not in its_own}
        known, chosen = {*refused, *self.router.skill(skill).not_for}, []
        for case in failed:
            # A boundary weighs heavily, so one request is enough only for several words that it rejects.
            found = [
                phrase
                for phrase in _phrases([case.request], _BOUNDARY_WORDS)
                if phrase not in known
                and (self.uses(phrase, requests) > 1 or (skill in case.reject and len(terms(phrase)) > 1))
            ]
            best = max(found, key=lambda phrase: _worth(phrase, worths), default="")
            if _worth(best, worths):
                chosen.append(best)
                worths |= dict.fromkeys(terms(best), 0)
        return Edit(not_for=tuple(chosen[:MOST_LINES]))


def _worth(phrase: str, worths: dict[str, float]) -> float:
    return sum(worths.get(term, 0) for term in dict.fromkeys(terms(phrase)))


def _phrases(requests: Sequence[str], longest: int) -> list[str]:
    return phrases([request[:_OPENING] for request in requests], longest)
