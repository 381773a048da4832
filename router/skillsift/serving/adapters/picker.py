"""Which of an application's tools to show. Every adapter asks this."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from skillsift.catalog.records import skill_from_tool
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError
from skillsift.index.library import Library
from skillsift.routing.access import Access
from skillsift.routing.request import MAX_CHARACTERS
from skillsift.routing.router import Router
from skillsift.serving.adapters.conversation import Conversation, field

FIND_SKILLS = Skill(
    name="find_skills",
    description="Search for more tools when none on offer fits the task. You can then call what it finds.",
    input_schema={
        "properties": {"query": {"type": "string", "description": "What the tool should do, in a sentence."}},
        "required": ["query"],
    },
)
NOTHING_FOUND = "No tool was found."

_REMEMBERED = 16  # sets of tools


class Tool(NamedTuple):
    name: str
    description: str
    definition: Callable[[], Mapping[str, Any]]  # some frameworks take a millisecond to write one

    @classmethod
    def of(cls, definition: Mapping[str, Any]) -> Tool | None:
        """None for a provider's own tool, such as web search, which is never routed."""
        if field(definition, "type") not in (None, "function", "custom"):
            return None
        inner = field(definition, "function") or field(definition, "custom") or definition
        name = field(inner, "name")
        return cls(name, field(inner, "description") or "", lambda: inner) if name else None


class Choice(NamedTuple):
    """The names of the tools not to show."""

    spare: set[str]  # a search may still find these
    barred: set[str]  # the caller's access rules these out

    def shows(self, tool: Tool | None) -> bool:
        return tool is None or not (tool.name in self.spare or tool.name in self.barred)


class _Offer(NamedTuple):
    """How a set of tools stands to a library."""

    tools_of: dict[str, list[str]]  # for each skill's id
    access: Access
    barred: set[str]


class Picker:
    """Without a router, it indexes the tools that it is given, when it first sees them."""

    def __init__(self, router: Router | None, k: int, access: Access | None) -> None:
        if not isinstance(router, Router | None):
            remedy = "Pass Router.load(...), or leave it out to have the tools themselves indexed."
            raise InputError(f"The router is a {type(router).__name__}", remedy)
        self._router, self._k, self._access = router, k, access or Access()
        self._indexed: deque[tuple[set[tuple[str, str]], Router]] = deque(maxlen=_REMEMBERED)
        self._indexing = threading.Lock()
        self._offer = lru_cache(_REMEMBERED)(self._work_out_offer)

    def choose(self, tools: Iterable[Tool | None], conversation: Conversation) -> Choice:
        """Keeps what the open requests need, what was used or found, and what the router does not know."""
        router, offer = self._meet(tools)
        requests = conversation.requests or [""]
        kept = {call.name for call in conversation.calls}
        for turn in range(conversation.first_open, len(requests)):
            selection = router.route(requests[turn], self._k, history=requests[:turn], access=offer.access)
            kept.update(name for each in (*selection.always, *selection) for name in offer.tools_of[each.id])
        searches = (call.query for call in conversation.calls if call.name == FIND_SKILLS.name)
        kept.update(name for query in searches for name in self._search(router, offer, query))
        known = {name for names in offer.tools_of.values() for name in names}
        return Choice(known - kept, offer.barred)

    def find(self, tools: Iterable[Tool | None], query: str) -> list[str]:
        """The nearest tools, best first. It does not abstain: a model searches because routing missed."""
        return self._search(*self._meet(tools), query)

    def _search(self, router: Router, offer: _Offer, query: str) -> list[str]:
        matches = router.rank(query[:MAX_CHARACTERS], self._k, access=offer.access) if query.strip() else ()
        return list(dict.fromkeys(name for match in matches for name in offer.tools_of[match.id]))

    def _meet(self, tools: Iterable[Tool | None]) -> tuple[Router, _Offer]:
        routable = [tool for tool in tools if tool and tool.name != FIND_SKILLS.name]
        router = self._router or self._index(routable)
        return router, self._offer(router, router.skills, tuple(tool.name for tool in routable))

    def _index(self, tools: Sequence[Tool]) -> Router:
        wanted = {(tool.name, tool.description) for tool in tools}
        with self._indexing:
            for indexed, router in self._indexed:
                if wanted <= indexed:
                    return router
            router = Router.load([skill_from_tool(dict(tool.definition())) for tool in tools])
            self._indexed.append((wanted, router))
            return router

    def _work_out_offer(self, router: Router, library: Library, names: tuple[str, ...]) -> _Offer:
        """Skills that have no tool here take none of the k places."""
        access = self._access
        visible = {skill.id for skill in router.visible(access)}
        tools_of, barred = defaultdict(list), set()
        for name in names:
            ids = {library.records[row].id for row in library.rows(name)}
            for skill_id in ids & visible:
                tools_of[skill_id].append(name)
            if ids and ids.isdisjoint(visible):
                barred.add(name)
        return _Offer(tools_of, Access(tools_of, access.enable, access.categories, access.beta), barred)


def reserve_search_name(tools: Iterable[Tool | None]) -> None:
    if any(tool and tool.name == FIND_SKILLS.name for tool in tools):
        raise InputError(f"A tool is named {FIND_SKILLS.name!r}, as the search tool is", "Rename it.")


def describe_found(names: Sequence[str]) -> str:
    return f"These tools can now be called: {', '.join(names)}." if names else NOTHING_FOUND
