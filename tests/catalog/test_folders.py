import json

import pytest

from skillsift.catalog.folders import MAX_FILE_BYTES

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}


@pytest.fixture
def declaring(write_skill, only):
    def declaring(*lines, body=""):
        write_skill("pdf", "Reads PDFs", *lines, body=body)
        return only()

    return declaring


def test_an_agent_skill_has_its_text_its_place_and_its_other_keys(write_skill, only):
    path = write_skill("documents/pdf", "Reads PDFs", "updated: 2024-03-01", "version: 1.10", body="# Use\n")
    skill = only()
    assert (skill.id, skill.category, skill.body) == ("skills:documents/pdf", "documents", "# Use")
    assert (skill.path, skill.folder, skill.version, skill.repairs) == (path, path.parent, "1.10", ())
    assert json.loads(skill.model_dump_json())["front_matter"]["updated"] == "2024-03-01"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_skill_is_the_same_however_it_was_saved(write, only, encoding):
    text = "---\nname: pdf\ndescription: 合并和拆分 PDF 文档\n---\n正文\n"
    write("skills/pdf/skill.md", text)
    clean = only()
    write("skills/pdf/skill.md", text.replace("\n", "\r\n").encode(encoding))
    assert only() == clean


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("tags: a, b c，表格", "tags", ("a", "b c", "表格")),
        ("Keywords: [a, 2024]\ntriggers:\n  - do it, now\n  - a", "tags", ("a", "2024", "do it, now")),
        ("tags: [a]\nmetadata: {tags: b, hermes: {tags: [c]}}", "tags", ("a", "b", "c")),
        ("when-to-use: Logs, dumps, traces", "when_to_use", "Logs, dumps, traces"),
        ("metadata: {not_for: [scans, forms]}", "not_for", ("scans", "forms")),
        ("examples: [read it, {query: open it}]", "examples", ("read it", "open it")),
        ("tier: Always", "tier", "always"),
        ("tier: STANDARD", "tier", "on_demand"),
        ("disable-model-invocation: yes", "tier", "manual"),
        ("user-invocable: false", "tier", "on_demand"),
        ("status: deprecated", "status", "deprecated"),
        ("status: active", "status", "stable"),
        ("timeout: 2m", "timeout", 120),
        ("timeout: 500 ms", "timeout", 0.5),
        ("timeout: {soft: 1}", "timeout", None),
        ("timeout: 0", "timeout", None),
        ("permissions: {network: true, shell: false}", "permissions", ("network",)),
        ("env: [SMTP_HOST, not a name]", "env", ("SMTP_HOST",)),
        ("confirm: before sending", "confirm", True),
        ("pure: mostly", "pure", False),
        ("requires: [ffmpeg]\ndependencies: [numpy]", "requires", ()),
        ("metadata: {script: scripts/go.py}", "entry", "scripts/go.py"),
        ("script: latin", "entry", None),
        ("script: ../other/run.py", "entry", None),
        ("script: /bin/x.sh", "entry", None),
        ("parameters: none", "input_schema", None),
        ("metadata: just text", "tags", ()),
    ],
)
def test_a_field_is_read_in_each_shape_and_never_stops_a_skill(declaring, line, field, value):
    assert getattr(declaring(line), field) == value


def test_a_script_cannot_leave_its_folder_through_a_link(write, declaring, tmp_path):
    write("outside/go.py", "")
    (declaring().folder / "scripts").symlink_to(tmp_path / "outside")
    assert declaring("script: scripts/go.py").entry is None


def test_the_codex_sidecar_makes_a_skill_manual(write, declaring):
    write("skills/pdf/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    assert declaring().tier == "manual"


def test_without_front_matter_the_folder_and_first_paragraph_serve(write, only):
    write("skills/tidy/SKILL.md", "# Tidy\n\n```sh\nls\n\nls\n```\n\nCleans up\nold logs.\n\nMore.")
    assert (only().name, only().description) == ("tidy", "Cleans up old logs.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no description"),
        (b"\0\0\0\1", "not text"),
        (b"a" * (MAX_FILE_BYTES + 1), "larger than 4 MB"),
        ("---\na: " + "[" * 999 + "\n---\n", "nested"),
    ],
    ids=["empty", "binary", "large", "deep"],
)
def test_a_bad_skill_is_a_problem_and_stops_no_other(write, write_skill, load, content, cause):
    write_skill("good", "Works")
    path = write("skills/bad/SKILL.md", content)
    (skill,), (problem,) = load()
    assert (skill.name, problem.file) == ("good", str(path))
    assert cause in problem.cause


def test_a_split_manifest_is_read_and_its_code_is_not_run(write, only):
    write("skills/mail/skill.yaml", "name: send\ntimeout: 5\nrequires_auth: true\nrequires: [draft]\n")
    write("skills/mail/description.md", "# Send\n\nSends mail.")
    write("skills/mail/schema.json", SCHEMA)
    write("skills/mail/main.py", "raise SystemExit")
    skill = only()
    assert (skill.name, skill.description, skill.entry) == ("send", "Sends mail.", "main.py:execute")
    assert (skill.timeout, skill.requires_auth, skill.requires) == (5, True, ("draft",))
    assert skill.input_schema == SCHEMA


def test_a_schema_wrapper_and_examples_add_to_the_skill(write, declaring):
    call = {"request": {"path": "a.pdf"}, "response": {"pages": 1}}
    wrapper = {"name": "other", "input_schema": SCHEMA, "examples": [call], "permissions": ["read"]}
    write("skills/pdf/schema.json", wrapper | {"error_codes": {"E1": "locked"}, "output_format": "json"})
    write("skills/pdf/examples/asks.json", [{"request": "read this"}])
    write("skills/pdf/examples/data.json", [{"city": "Oslo"}, "text"])
    write("skills/pdf/run.js", "")
    skill = declaring()
    assert (skill.name, skill.input_schema, skill.entry) == ("pdf", SCHEMA, "run.js")
    assert (skill.sample_calls, skill.examples) == ((call,), ("read this",))
    assert (skill.permissions, skill.error_codes, skill.output_format) == (
        ("read",),
        {"E1": "locked"},
        "json",
    )


@pytest.mark.parametrize("content", ['{"type": ', "[1]", {"name": "pdf", "input_schema": "path"}])
def test_with_a_broken_schema_a_skill_is_routed_but_not_run(write, write_skill, load, content):
    write_skill("pdf", "Reads PDFs")
    write("skills/pdf/run.py", "")
    path = write("skills/pdf/schema.json", content)
    (skill,), (problem,) = load()
    assert (skill.entry, problem.file) == (None, str(path))


def test_a_parameter_table_gives_the_schema_where_no_file_does(write, declaring):
    table = "| 参数名 | 类型 | 必填 | 说明 |\n|---|---|---|---|\n| `页码` | 整数 | 是 | 从 1 开始 |"
    properties = {"页码": {"type": "integer", "description": "从 1 开始"}}
    assert declaring(body=table).input_schema == {
        "type": "object",
        "properties": properties,
        "required": ["页码"],
    }
    write("skills/pdf/schema.json", SCHEMA)
    assert declaring(body=table).input_schema == SCHEMA
