"""The MCP server: tools that find, read and run skills, over standard input and output or over HTTP."""

import json
from collections.abc import Awaitable, Callable
from functools import wraps
from importlib.metadata import version
from inspect import getdoc
from typing import Annotated, Any

from mcp.extensions.skills.catalog import SkillCatalog
from mcp.extensions.skills.server import Skills
from mcp.server.context import ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, SkillsiftError, did_you_mean
from skillsift.files import read_text
from skillsift.routing.router import Router
from skillsift.serving.listening import Listener
from skillsift.serving.live import LiveRouter
from skillsift.serving.mcp import extension
from skillsift.serving.mcp.bundle import bundled_files
from skillsift.serving.refusal import Refusal
from skillsift.serving.roles import Client, Policy
from skillsift.serving.service import Service

PAGE = 40_000  # characters; hosts cut off or refuse much longer results

_LARGEST_FILE = 16 << 20
_FILES_SHOWN = 200
_INSTRUCTIONS = (
    "This server holds a library of skills: instructions and tools for particular tasks. Before you start a "
    "task, call find_skills with the user's request, then read_skill for each match that fits."
)

Name = Annotated[str, Field(description="The skill's name, or its id where several share a name.")]
Offset = Annotated[int, Field(ge=0, description="Where to go on from: the next_offset of the last page.")]


def serve_stdio(load: Callable[[], Router], policy: Policy, user: str | None) -> None:
    with LiveRouter(load) as live:
        mcp_server(Service(live, policy), Client(user, policy.role())).run("stdio")


def serve_http(load: Callable[[], Router], policy: Policy, host: str, port: int) -> None:
    listener = Listener(policy, host, port)
    with LiveRouter(load) as live:
        app = mcp_server(Service(live, policy)).streamable_http_app(
            stateless_http=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=policy.max_body,
            transport_security=TransportSecuritySettings(
                enable_dns_rebinding_protection=False
            ),  # Guard's job
        )
        listener.serve(listener.guarded(app), live, "/mcp")


def mcp_server(service: Service, local: Client | None = None) -> MCPServer:
    """For one `local` client, or without one for those that a Guard in front of it identifies."""
    tools = _Tools(service, local)
    server = MCPServer(
        "skillsift",
        version=version("skillsift"),
        instructions=_INSTRUCTIONS,
        extensions=[Skills(get_catalog=tools.catalog)],
        subscriptions=False,
        log_level=None,
    )
    read_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.find_skills, tools.read_skill):
        server.add_tool(tools.explained(tool), description=getdoc(tool), annotations=read_only)
    if any(role.run for role in ([local.role] if local else service.policy.roles.values())):
        server.add_tool(tools.explained(tools.run_skill))
        server.add_tool(tools.explained(tools.read_result), annotations=read_only)
    return server


class _Tools:
    """The docstrings of the tools are what the model reads."""

    def __init__(self, service: Service, local: Client | None) -> None:
        self._service, self._local = service, local

    async def find_skills(
        self,
        context: Context,
        request: Annotated[str, Field(description="What the user wants done, in their own words.")],
        k: Annotated[int, Field(ge=1, le=50, description="The most skills to return.")] = 5,
        history: Annotated[
            tuple[str, ...],
            Field(max_length=1000, description="For a follow-up: the user's earlier requests, oldest first."),
        ] = (),
    ) -> dict[str, Any]:
        """Find the skills that a task needs, best first. If the outcome is "none", go on without a skill.
        If it is "unclear", ask the user what they want done. Skills under "always" apply to every task."""
        access = self._client(context.request_context).access

        def find(router: Router) -> dict[str, Any]:
            selection = router.route(request, k, history=history, access=access)
            answer = selection.as_dict()
            for facts, match in zip(answer["matches"], selection, strict=True):
                facts["uri"] = extension.uri(match.skill, router.skills)
            return answer

        return await self._service.answer(find, [request, *history])

    async def read_skill(
        self,
        context: Context,
        name: Name,
        file: Annotated[
            str, Field(description="One of the skill's files, such as references/forms.md.")
        ] = "",
        offset: Offset = 0,
    ) -> dict[str, Any]:
        """Read a skill's instructions, arguments and list of files; or read one of those files."""
        access = self._client(context.request_context).access

        def read(router: Router) -> dict[str, Any]:
            skill = router.skill(name, access)
            files = bundled_files(skill, router.settings)
            wanted = file.replace("\\", "/").removeprefix("./")
            if wanted.lower() in ("", "skill.md"):
                return self._about(skill, list(files)) | _page(skill.body or skill.description, offset)
            if wanted not in files:
                remedy = did_you_mean(wanted[:200], files) or "Without 'file', this tool lists them."
                raise InputError(f"{skill.name!r} has no file {file[:200]!r}", remedy)
            try:
                return _page(read_text(files[wanted], _LARGEST_FILE), offset)
            except InputError as error:  # which would give the path on the server
                raise InputError(f"{wanted} {error.problem.cause}", "This tool reads text only.") from None

        return await self._service.answer(read)

    async def run_skill(
        self,
        context: Context,
        name: Name,
        arguments: Annotated[dict[str, Any], Field(description="As the skill's input_schema says.")] = {},  # noqa: B006
    ) -> CallToolResult:
        """Run a skill. Read it first, for its arguments."""
        envelope = await self._service.run(self._client(context.request_context), name, arguments)
        text = TextContent(type="text", text=json.dumps(envelope, ensure_ascii=False))
        return CallToolResult(
            content=[text], structured_content=envelope, is_error=envelope["status"] != "ok"
        )

    async def read_result(self, context: Context, result_id: str, offset: Offset = 0) -> dict[str, Any]:
        """Read, a page at a time, the whole of a result that run_skill summarised."""
        return await self._service.read_result(self._client(context.request_context), result_id, offset)

    async def catalog(self, context: ServerRequestContext[Any, Any]) -> SkillCatalog:
        access, wanted = self._client(context).access, (context.params or {}).get("uri")
        wanted = wanted if isinstance(wanted, str) else None
        try:
            return await self._service.answer(lambda router: extension.catalog(router, access, wanted))
        except SkillsiftError as error:
            raise MCPError(code=INTERNAL_ERROR, message=self._message(error)) from None

    def explained(self, tool: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        """The SDK tells the model the message of a ToolError, and of no other."""

        @wraps(tool)
        async def call(**arguments: Any) -> Any:
            try:
                return await tool(**arguments)
            except SkillsiftError as error:
                raise ToolError(self._message(error)) from None

        return call

    def _client(self, context: ServerRequestContext[Any, Any]) -> Client:
        request: Any = context.request
        return self._local or request.state.client

    def _message(self, error: SkillsiftError) -> str:
        return str(error if self._local else Refusal.of(error))

    def _about(self, skill: Skill, files: list[str]) -> dict[str, Any]:
        facts = {
            "name": skill.name,
            "description": skill.description,
            "input_schema": skill.input_schema,
            "folder": self._local and skill.folder and str(skill.folder),  # a local host can run its scripts
            "files": files[:_FILES_SHOWN],
        }
        return {name: fact for name, fact in facts.items() if fact}


def _page(text: str, offset: int) -> dict[str, Any]:
    end = offset + PAGE
    return {"text": text[offset:end], "next_offset": end if end < len(text) else None}
