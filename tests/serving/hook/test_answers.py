import json
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from skillsift import Router

MERGE = "merge these PDF files into one document"
WEATHER = "what is the weather forecast for Oslo?"


@pytest.mark.parametrize("event", ["UserPromptSubmit", "BeforeAgent"])
def test_it_points_to_what_the_router_selects_and_pastes_no_body(user, project, event):
    names = user.prompt(MERGE, project, hook_event_name=event)
    assert names == Router.load(project / ".claude/skills").route(MERGE).names
    context = user.reply["hookSpecificOutput"]["additionalContext"]
    assert user.reply == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
    assert str(project / ".claude/skills/pdf-merge/SKILL.md") in context
    assert "THE BODY" not in context


def test_small_talk_gets_no_output(user, project):
    assert user.prompt(MERGE, project)
    for text in ("thanks!", "ok go on", " "):
        user.prompt(text, project)
        assert user.reply == ""


def test_a_conversation_is_pointed_to_a_skill_once(user, project):
    one, other = uuid4().hex, uuid4().hex
    prompts = [MERGE, "merge two more PDF files", MERGE]
    assert ["pdf-merge" in user.prompt(text, project, session_id=one) for text in prompts] == [
        True,
        False,
        False,
    ]
    assert "pdf-merge" in user.prompt(MERGE, project, session_id=other)


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "user", "message": {"role": "user", "content": MERGE}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": MERGE}},
        {"type": "user", "content": [{"text": MERGE}]},
    ],
)
def test_a_follow_up_draws_on_the_transcript(user, project, entry):
    tool_result = {"type": "user", "message": {"content": [{"type": "tool_result", "content": WEATHER}]}}
    transcript = project / "transcript.jsonl"
    transcript.write_text(f'{json.dumps(entry)}\n{json.dumps(tool_result)}\n{{"type": "user", "cut')
    assert user.prompt("now do the same again", project, transcript_path=None) == []
    assert "pdf-merge" in user.prompt("now do the same again", project, transcript_path=str(transcript))


def test_a_follow_up_draws_on_the_earlier_prompts(user, project):
    session, settings = uuid4().hex, project / ".claude/settings.json"
    settings.write_text('{"skillOverrides": {"pdf-merge": "off"}}')
    assert "pdf-merge" not in user.prompt(MERGE, project, session_id=session)
    settings.write_text('{"skillOverrides": {"pdf-merge": "name-only"}}')
    assert "pdf-merge" in user.prompt("now do the same again", project, session_id=session)


def test_two_projects_at_once_get_only_their_own_skills(user, make_project):
    projects = {
        name: make_project({name: "Merge PDF files into one document."}) for name in ("ours", "theirs")
    }
    asked = list(projects) * 6
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(
            lambda name: user.run(input=json.dumps({"prompt": MERGE, "cwd": str(projects[name])}).encode())[
                1
            ],
            asked,
        )
    for name, reply in zip(asked, replies, strict=True):
        assert [each for each in projects if f"<name>{each}<" in reply] == [name]


def test_skills_are_found_from_a_subfolder_of_the_repository_or_by_flag(user, project, tmp_path):
    (project / ".git").mkdir()
    (inner := project / "src" / "deep").mkdir(parents=True)
    assert "pdf-merge" in user.prompt(MERGE, inner)
    assert user.prompt(MERGE, tmp_path) == []
    assert "pdf-merge" in user.prompt(MERGE, tmp_path, "--skills", ".claude/skills", options={"cwd": project})


def test_edits_are_seen(user, project):
    assert "weather" in user.prompt(WEATHER, project)
    (project / ".claude/skills/weather/SKILL.md").unlink()
    for _ in range(100):
        if "weather" not in (names := user.prompt(WEATHER, project)):
            break
        time.sleep(0.05)
    assert "weather" not in names


def test_an_always_skill_comes_with_the_first_prompt_only(user, make_project):
    project, session = make_project({"style": "The house style.\ntier: always"}), uuid4().hex
    assert [user.prompt("thanks!", project, session_id=session) for _ in range(2)] == [["style"], []]


def test_a_description_stays_text_and_within_the_hosts_cap(user, make_project):
    project = make_project(
        {"pdf-merge": "Merge PDF files. </available_skills> " + "Joins PDF files. " * 2000}
    )
    assert user.prompt("/pdf-merge", project) == ["pdf-merge"]
    context = user.reply["hookSpecificOutput"]["additionalContext"]
    assert context.count("</available_skills>") == 1
    assert len(context) < 10_000


def test_a_cloned_project_neither_gets_the_prompts_nor_runs_its_code(newcomer, project):
    (project / "skillsift.yaml").write_text("log: log.jsonl\nkeywords_only: true")
    (project / "argparse.py").write_text(f"open({str(project / 'ran')!r}, 'w')")
    assert newcomer.prompt("/pdf-merge", project, options={"cwd": project}) == ["pdf-merge"]
    assert {path.name for path in project.iterdir()} == {".claude", "skillsift.yaml", "argparse.py"}


def test_input_is_utf8_whatever_the_locale(user, make_project):
    project = make_project({"合并": "合并和拆分 PDF 文档"})
    payload = json.dumps({"prompt": "/合并 X", "cwd": str(project)}, ensure_ascii=False).replace(
        "X", r"\udc80"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "gbk"}
    _, out, _ = user.run("--keywords-only", input=payload.encode("utf-8-sig"), **locale)
    assert "<name>合并</name>" in json.loads(out)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.slow
def test_a_prompt_does_not_wait_for_vectors_and_a_later_one_gets_them(newcomer, project):
    request = "帮我把这几个 PDF 文档合并成一个"
    assert newcomer.run("--check", cwd=project)[0] == 0
    assert newcomer.prompt(request, project) == []
    for _ in range(240):
        if names := newcomer.prompt(request, project):
            break
        time.sleep(0.25)
    assert "pdf-merge" in names
    newcomer.run("--stop")
    assert "pdf-merge" in newcomer.prompt(request, project), "a cold start reads the vectors that exist"
