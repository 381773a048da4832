import asyncio
import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift.errors import InputError
from skillsift.execution import Caller
from skillsift.execution.result import summarise

NUMBER = {"type": "object", "properties": {"n": {"type": "integer", "default": 1}}}


def logged(runner):
    return [json.loads(line) for line in runner.log.read_text("utf-8").splitlines()]


def test_a_reply_runs_and_comes_back_in_the_envelope(runner_of, function):
    runner = runner_of(function("double", lambda n: n * 2, input_schema=NUMBER, version="2"))
    (result,) = runner.run_reply('Sure: {"skill": "double", "params": {"n": "0"}}')
    expected = {
        "status": "ok",
        "skill": "double",
        "version": "2",
        "result": 0,
        "elapsed_ms": result.elapsed_ms,
    }
    assert result.as_dict() == expected
    assert runner.run_reply('{"skill": "double", ')[0].error_type == "malformed_call"


def test_an_unknown_skill_gets_the_nearest_names(runner_of, function):
    result = runner_of(function("double", print)).run("duoble")
    assert result.error_type == "unknown_skill"
    assert "'double'" in result.message


def test_nothing_runs_on_bad_arguments_or_a_dry_run(runner_of, function):
    ran = []
    runner = runner_of(function("note", lambda n: ran.append(n), input_schema=NUMBER))
    assert runner.run("note", {"n": "many"}).error_type == "invalid_arguments"
    assert runner.dry_run("note", {"m": 1}).error_type == "invalid_arguments"
    assert runner.dry_run("note").result["arguments"] == {"n": 1}
    assert ran == []


def test_a_skill_whose_dependency_is_absent_does_not_run(runner_of, function):
    assert "depends on fetch" in runner_of(function("a", dict, dependencies=("fetch",))).run("a").message


def test_many_async_calls_run_at_once(runner_of, function):
    async def main():
        meeting = asyncio.Barrier(40)
        runner = runner_of(function("meet", meeting.wait))
        return await asyncio.gather(*(runner.run_async("meet") for _ in range(40)))

    assert sorted(result.result for result in asyncio.run(main())) == list(range(40))


def test_a_large_result_is_summarised_and_its_caller_can_read_the_whole(runner_of, function):
    table = {"rows": [{"n": n, "name": "行"} for n in range(2000)], "count": 2000}
    runner, ada = runner_of(function("table", lambda: table)), Caller("ada")
    result = runner.run("table", caller=ada)
    assert result.result == table
    assert result.as_dict()["result"] == {"rows": [*table["rows"][:3], "… (1,997 more items)"], "count": 2000}
    text, offset = "", 0
    while offset is not None:
        page = runner.read(result.result_id, ada, offset=offset)
        text, offset = text + page["text"], page["next_offset"]
    assert json.loads(text) == table
    with pytest.raises(InputError):
        runner.read(result.result_id, Caller("bo"))


@given(st.lists(st.sampled_from([list, dict]), max_size=3), st.integers(1, 25), st.integers(0, 100))
def test_a_summary_is_small_whatever_the_shape(kinds, width, length):
    value = "x" * length**2
    for kind in kinds:
        value = [value[:50] if isinstance(value, str) else value] * width
        value = {f"{'k' * length}{at}": item for at, item in enumerate(value)} if kind is dict else value
    assert len(json.dumps(summarise(value), ensure_ascii=False)) < 6000


def test_only_a_pure_skill_is_cached(runner_of, function):
    runner = runner_of(
        function("pure", count().__next__, pure=True), function("other", count().__next__, idempotent=True)
    )
    assert [runner.run(name).result for name in ("pure", "pure", "other", "other")] == [0, 0, 0, 1]
    assert runner.run("pure").cached


def test_the_cache_sees_a_change_to_the_code_or_to_a_named_file(script, runner_of, tmp_path):
    script("read", "def execute(path): return open(path).read()", pure=True)
    (tmp_path / "a").write_text("one")

    def read():
        result = runner_of().run("read", {"path": "a"})
        return result.result, result.cached

    assert [read(), read()] == [("one", False), ("one", True)]
    (tmp_path / "a").write_text("three")
    assert read() == ("three", False)
    script("read", "def execute(path): return open(path).read().upper()", pure=True)
    assert read() == ("THREE", False)


def test_the_cache_sees_a_change_to_a_file_in_a_list(runner_of, function, tmp_path):
    runner = runner_of(function("read", lambda paths: (tmp_path / paths[0]).read_text(), pure=True))
    for text in ("one", "three"):
        (tmp_path / "a").write_text(text)
        assert runner.run("read", {"paths": ["a"]}).result == text


@pytest.mark.parametrize("idempotent, status, retries", [(True, "ok", 1), (False, "error", 0)])
def test_only_a_skill_that_is_safe_to_repeat_is_retried(runner_of, function, idempotent, status, retries):
    tries = count()
    runner = runner_of(function("flaky", lambda: 1 / next(tries), idempotent=idempotent))
    assert runner.run("flaky", retries=3).status == status
    assert logged(runner)[0]["retries"] == retries


def test_the_log_holds_every_call_and_no_secret(runner_of, function):
    schema = {"properties": {"code": {"writeOnly": True}}, "additionalProperties": True}
    runner = runner_of(function("login", lambda **given: f"Used {given}", input_schema=schema))
    secrets = {"password": "hunter22", "code": 918273, "headers": {"X-Api-Key": "abcd-efgh"}}
    runner.run(
        "login", {"user": "ada", "max_tokens": 5, "url": "db://ada:letmein@db/x", **secrets}, Caller("ada")
    )
    runner.run("lgoin", secrets | {"code": 0})
    runner.run("login", '{"password": "hunter22"')
    first, second, third = logged(runner)
    assert (first["skill"], first["caller"], first["arguments"]["max_tokens"]) == ("login", "ada", 5)
    assert first["result"].startswith("Used {'user': 'ada'")
    assert first.keys() >= {"time", "elapsed_ms", "retries"}
    assert (second["error_type"], third["error_type"]) == ("unknown_skill", "malformed_call")
    assert not [
        text for text in ("hunter22", "918273", "abcd-efgh", "letmein") if text in runner.log.read_text()
    ]
    assert runner.log.stat().st_mode & 0o077 == 0


def test_a_call_that_cannot_be_logged_does_not_run(runner_of, function, tmp_path):
    ran = []
    (tmp_path / "data").write_text("in the way")
    assert runner_of(function("note", lambda: ran.append(1))).run("note").error_type == "storage_error"
    assert ran == []


def test_a_call_that_ctrl_c_interrupts_is_logged(runner_of, function):
    def ctrl_c(approval):
        raise KeyboardInterrupt

    runner = runner_of(function("send", dict, confirm=True))
    with pytest.raises(KeyboardInterrupt):
        runner.run("send", caller=Caller(ask=ctrl_c))
    assert [(call["skill"], call["error_type"]) for call in logged(runner)] == [("send", "cancelled")]
