"""With the SDK's own client."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading

import httpx
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension

from skillsift import Router
from skillsift.serving import roles
from skillsift.serving.mcp import extension
from skillsift.serving.mcp.server import PAGE, mcp_server

TOKEN = "0123456789abcdef"

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def connect(start_service):
    def client(load=None, **role):
        server = mcp_server(start_service(load), roles.Client("me", roles.Role(**role)))
        return Client(server, extensions=[SkillsClientExtension()])

    return client


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def error(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


async def tool_names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize("mode", ["auto", pytest.param("legacy", marks=pytest.mark.slow)])
async def test_over_stdio_it_finds_what_the_router_finds(starter, starter_folder, mode):
    arguments = ["-m", "skillsift", "mcp", "--skills", str(starter_folder)]
    process = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(process, mode=mode) as client:
        assert await tool_names(client) == ["find_skills", "read_skill"]
        found = await answer(client, "find_skills", request="把两个 PDF 合并", k=2)
    assert [match.pop("uri") for match in found["matches"]]
    assert found == starter.route("把两个 PDF 合并", 2).as_dict()


@pytest.mark.slow
def test_ctrl_c_ends_it_while_standard_input_is_open(small_library):
    command = [sys.executable, "-m", "skillsift", "mcp", "--keywords-only", "--skills", small_library]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT


async def test_the_handshake_does_not_wait_for_the_load(connect, small_library):
    go = threading.Event()
    async with connect(lambda: go.wait() and Router.load(small_library, keywords_only=True)) as client:
        finding = asyncio.create_task(answer(client, "find_skills", request="/payroll"))
        assert "find_skills" in await tool_names(client) and not finding.done()
        go.set()
        assert (await finding)["matches"][0]["name"] == "payroll"


async def test_a_failed_load_is_explained_by_each_call(connect, tmp_path):
    async with connect(lambda: Router.load(tmp_path / "absent")) as client:
        assert "absent: does not exist" in await error(client, "find_skills", request="a")


async def test_a_skill_and_its_files_are_read_in_pages(connect, small_library):
    notes = small_library / "docs/pdf-merge/references/notes.md"
    notes.parent.mkdir()
    notes.write_text("合" * PAGE + "end", encoding="utf-16")
    async with connect() as client:
        skill = await answer(client, "read_skill", name="pdf-merge")
        assert skill["text"] == "Use qpdf to join the pages." and "references/notes.md" in skill["files"]
        first = await answer(client, "read_skill", name="pdf-merge", file="./references/notes.md")
        rest = await answer(
            client, "read_skill", name="pdf-merge", file="references/notes.md", offset=first["next_offset"]
        )
    assert rest == {"text": "end", "next_offset": None}


async def test_nothing_but_the_skills_own_files_is_served(connect, small_library, write_skill, tmp_path):
    folder, outside = small_library / "docs/pdf-merge", tmp_path / "outside.txt"
    write_skill("docs/pdf-merge/inner", "A private skill within another.")
    for path in (outside, folder / ".env", folder / "notes.txt"):
        path.write_text("private")
    links = {"out.txt": outside, "up": tmp_path, "env.txt": ".env", "loop": "loop", "alias.txt": "notes.txt"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")
    paths = [
        str(outside),
        "../../../outside.txt",
        "..\\pdf-split\\SKILL.md",
        "up/outside.txt",
        "inner/SKILL.md",
    ]
    async with connect(allow="pdf-merge") as client:
        listed = (await answer(client, "read_skill", name="pdf-merge"))["files"]
        assert listed == ["SKILL.md", "alias.txt", "notes.txt"]
        for path in [*paths, ".env", "out.txt", "env.txt", "loop", "pipe", "a\0b"]:
            assert "has no file" in await error(client, "read_skill", name="pdf-merge", file=path)
        resources = [resource.uri for resource in (await client.list_resources()).resources]
        assert resources == [f"skill://pdf-merge/{name}" for name in listed]


async def test_feedback_in_a_skills_folder_is_not_served(connect, small_library):
    feedback = small_library / "hr/payroll/feedback.jsonl"
    feedback.write_text('{"request": "my wages", "expect": ["payroll"]}\n')
    async with connect(lambda: Router.load(small_library, feedback=feedback, keywords_only=True)) as client:
        assert (await answer(client, "read_skill", name="payroll"))["files"] == ["SKILL.md"]


async def test_a_binary_file_is_refused_by_the_tool_and_served_as_a_resource(connect, small_library):
    content = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\xff\xfe\x81"
    (small_library / "hr/payroll/logo.png").write_bytes(content)
    async with connect() as client:
        assert "text only" in await error(client, "read_skill", name="payroll", file="logo.png")
        skills = client.extension(SkillsClientExtension)
        skill = (await skills.get_skill("skill://payroll/SKILL.md")).skill
        assert (await skills.read_file(skill, "logo.png")).content == content


async def test_the_extension_serves_skills_that_break_the_spec(connect, small_library, write_skill):
    write_skill("a/Ünï Code_", "Odd: name. " + "long " * 300, "license: MIT", "metadata: {tags: [a, b]}")
    write_skill("b/payroll", "A namesake.", "allowed-tools: [Read]")
    (small_library / "tools.json").write_text(json.dumps([{"name": "天气", "description": "Weather."}]))
    async with connect() as client:
        skills = client.extension(SkillsClientExtension)
        listed = (await skills.list_skills()).skills
        assert len(listed) == 6 and listed[0].frontmatter["license"] == "MIT"
        assert listed[0].frontmatter["metadata"] == {"tags": '["a", "b"]'}
        for skill in listed:  # the client checks each against its digest and front matter
            assert skill.name in (await skills.read_file(skill)).text


async def test_a_large_library_is_not_listed_but_found_and_loaded(connect, write_skill, monkeypatch):
    monkeypatch.setattr(extension, "MAX_LISTED", 2)
    write_skill("house-style", "How we write.", "tier: always")
    async with connect() as client:
        skills = client.extension(SkillsClientExtension)
        assert [skill.name for skill in (await skills.list_skills()).skills] == ["house-style"]
        uri = (await answer(client, "find_skills", request="/payroll"))["matches"][0]["uri"]
        assert "Ask finance first." in (await skills.read_file((await skills.get_skill(uri)).skill)).text
        assert len((await skills.read_directory("skill://payroll")).resources) == 1


async def test_a_manual_skill_is_not_listed(connect, write_skill):
    write_skill("deploy", "Deploys.", "tier: manual")
    async with connect() as client:
        skills = client.extension(SkillsClientExtension)
        assert "deploy" not in [skill.name for skill in (await skills.list_skills()).skills]
        assert (await skills.get_skill("skill://deploy/SKILL.md")).skill.frontmatter[
            "disable-model-invocation"
        ]


async def test_skills_run_only_when_switched_on(connect, write_skill):
    script = write_skill("answer", "Answers.").with_name("run.py")
    script.write_text("print(42)")
    async with connect() as client:
        assert "Unknown tool" in await error(client, "run_skill", name="answer")
    async with connect(run=True) as client:
        assert (await answer(client, "run_skill", name="answer"))["result"] == 42
        assert json.loads(await error(client, "run_skill", name="answr"))["error_type"] == "unknown_skill"


@pytest.mark.parametrize("mode", ["auto", pytest.param("legacy", marks=pytest.mark.slow)])
async def test_over_http_it_has_the_services_guards_and_roles(server, small_library, write_skill, mode):
    serve = {
        "roles": {"docs": {"allow": ["pdf-*"]}, "owner": {"run": True}},
        "tokens": {"bot": {"role": "docs", "value": TOKEN}},
        "max_body": 10_000,
    }
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with server("mcp", "--http", "--keywords-only", "--skills", small_library, serve=serve) as url:
        assert httpx.post(url, json={}).status_code == 401
        assert httpx.post(url, json={}, headers=headers | {"Host": "other.example"}).status_code == 403
        assert (
            httpx.post(url, json={}, headers=headers | {"Origin": "http://other.example"}).status_code == 403
        )
        assert httpx.post(url, content=b" " * 10_001, headers=headers).status_code == 413
        assert httpx.get(url, headers=headers | {"Accept": "text/event-stream"}).status_code == 405
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60) as http,
            Client(
                streamable_http_client(url, http_client=http), mode=mode, extensions=[SkillsClientExtension()]
            ) as client,
        ):
            assert "payroll" not in str(await answer(client, "find_skills", request="/payroll salaries"))
            assert "payroll" not in await error(client, "read_skill", name="payrol")
            assert "folder" not in await answer(client, "read_skill", name="pdf-merge")
            assert "permission 'run'" in await error(client, "run_skill", name="pdf-merge")
            assert "payroll" not in str(await client.list_resources())
            with pytest.raises(MCPError):
                await client.read_resource("skill://payroll/SKILL.md")
            write_skill("docs/pdf-sign", "Sign a PDF.")
            async with asyncio.timeout(20):
                while (await client.call_tool("read_skill", {"name": "pdf-sign"})).is_error:
                    await asyncio.sleep(0.02)
