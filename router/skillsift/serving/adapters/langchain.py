"""LangChain middleware that binds only the tools that a conversation needs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from skillsift.errors import install_advice
from skillsift.routing.access import Access
from skillsift.routing.router import Router
from skillsift.serving.adapters.conversation import Call, Conversation, field, text_of
from skillsift.serving.adapters.picker import FIND_SKILLS, Picker, Tool, describe_found

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.tools import ToolRuntime
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
    from langchain_core.tools import BaseTool, StructuredTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
except ImportError as error:
    raise ImportError(f"This adapter needs an extra. {install_advice('langchain')}") from error


class SkillMiddleware(AgentMiddleware[Any, Any]):
    """For `create_agent(model, tools, middleware=[SkillMiddleware()])`."""

    def __init__(
        self,
        router: Router | None = None,
        *,
        k: int = 5,
        access: Access | None = None,
        find_skills: bool = True,
    ) -> None:
        self._picker = Picker(router, k, access)
        self.tools = [self._search_tool()] if find_skills else []

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._narrowed(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._narrowed, request))

    def _narrowed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        tools = [_tool(each) for each in request.tools]
        choice = self._picker.choose(tools, Conversation.of(_events(request.messages)))
        choice.spare.discard(_forced(request.tool_choice))
        return request.override(
            tools=[each for each, tool in zip(request.tools, tools, strict=True) if choice.shows(tool)]
        )

    def _search_tool(self) -> BaseTool:
        def find_skills(query: str, runtime: ToolRuntime[Any, Any]) -> str:
            return describe_found(self._picker.find(map(_tool, runtime.tools), query))

        return StructuredTool.from_function(find_skills, description=FIND_SKILLS.description)


def _tool(tool: BaseTool | dict[str, Any]) -> Tool | None:
    if isinstance(tool, BaseTool):
        return Tool(tool.name, tool.description, lambda: convert_to_openai_tool(tool))
    return Tool.of(tool)


def _forced(tool_choice: object) -> str:
    """The name of the tool that the model is made to call, in any provider's spelling."""
    return (
        tool_choice
        if isinstance(tool_choice, str)
        else field(field(tool_choice, "function") or tool_choice, "name")
    )


def _events(messages: Sequence[AnyMessage]) -> Iterator[str | Call]:
    for message in messages:
        if isinstance(message, HumanMessage):
            yield text_of(message.content)
        elif isinstance(message, AIMessage):
            yield from (Call(call["name"], call["args"]) for call in message.tool_calls)
