from concurrent.futures import ThreadPoolExecutor

import pytest

from skillsift import Access
from skillsift.errors import InputError
from skillsift.execution import Caller, approvals

SHOW_ENVIRONMENT = "import os\ndef execute(): return dict(os.environ)"


@pytest.fixture
def sent():
    return []


@pytest.fixture
def mailer(runner_of, function, sent):
    return lambda: runner_of(function("send", lambda to: sent.append(to), confirm=True))


def test_a_skill_runs_only_once_all_that_it_declares_is_granted(script, runner_of):
    script("fetch", "def execute(): return 1", permissions=["network"], env=["API_TOKEN"])
    refused = runner_of(grants={"fetch": ["network"], "other": ["*"]}).run("fetch")
    assert refused.error_type == "permission_denied"
    assert "needs env:API_TOKEN," in refused.message
    assert runner_of(grants={"fetch": ["network", "env:API_*"]}).run("fetch").ok


def test_a_grant_in_the_settings_holds_for_its_folder_and_not_for_a_namesake(
    script, runner_of, configure, tmp_path
):
    script("fetch", "def execute(): return 1", permissions=["network"])
    configure(grants={str(tmp_path / "mine" / "fetch"): ["network"]})
    assert runner_of().run("fetch").error_type == "permission_denied"
    configure(grants={str(tmp_path / "skills"): ["network"]})
    assert runner_of().run("fetch").ok
    configure(grants={"fetch": ["network"]})
    with pytest.raises(InputError, match="full path of a folder"):
        runner_of()


def test_a_skill_sees_only_its_own_variables_and_its_secrets_never_come_back(script, runner_of, monkeypatch):
    for name, value in {
        "MAIL_PASSWORD": 'pa"ss 密',
        "MAIL_HOST": "mail.example",
        "OTHER_TOKEN": "private",
    }.items():
        monkeypatch.setenv(name, value)
    needs = {"env": ["MAIL_PASSWORD", "MAIL_HOST"]}
    script("show", SHOW_ENVIRONMENT, **needs)
    script("leak", "import os\ndef execute(): raise OSError(os.environ['MAIL_PASSWORD'])", **needs)
    runner = runner_of(grants={"*": ["*"]})
    seen = runner.run("show").result
    assert (seen["MAIL_PASSWORD"], seen["MAIL_HOST"]) == ("***", "mail.example")
    assert "PATH" in seen
    assert "OTHER_TOKEN" not in seen
    assert "密" not in str(runner.run("leak").as_dict()) + runner.log.read_text("utf-8")


def test_a_long_message_is_not_cut_through_a_secret(runner_of, function, monkeypatch):
    def fail():
        raise OSError("." * 1980 + "hunter22" * 3)

    monkeypatch.setenv("API_TOKEN", "hunter22" * 3)
    runner = runner_of(function("fail", fail, env=["API_TOKEN"]), grants={"*": ["*"]})
    assert runner.run("fail").message.endswith(".***")


@pytest.mark.parametrize(
    "file, text",
    [
        ("schema.json", '{"permissions": ["network"],'),
        ("SKILL.md", "---\nname: send\n\nconfirm: true\n"),
        ("SKILL.md", "# Send\n---\nconfirm: true\n---\n"),
    ],
)
def test_a_skill_whose_safeguards_may_be_unread_says_that_it_cannot_run(script, runner_of, file, text):
    (script("send", "def execute(): return 1") / file).write_text(text)
    assert runner_of().run("send").error_type == "not_runnable"


def test_a_skill_outside_the_callers_allow_list_is_unknown_and_not_suggested(runner_of, function):
    runner, reader = (
        runner_of(function("read", dict), function("erase", dict)),
        Caller(access=Access(allow=["read"])),
    )
    assert runner.run("read", caller=reader).ok
    assert runner.run("erase", caller=reader).error_type == "unknown_skill"
    assert "'erase'" not in runner.run("erse", caller=reader).message


def test_requires_auth_needs_a_known_caller(runner_of, function):
    runner = runner_of(function("pay", dict, requires_auth=True))
    assert runner.run("pay").error_type == "auth_required"
    assert runner.run("pay", caller=Caller("ada")).ok


def test_a_task_may_call_one_skill_three_times(runner_of, function):
    runner = runner_of(function("a", dict), function("b", dict))
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: runner.run("a", caller=Caller(task="t")), range(6)))
    assert sorted(result.error_type or "" for result in results) == [""] * 3 + ["call_limit"] * 3
    assert runner.run("b", caller=Caller(task="t")).ok
    assert runner.run("a", caller=Caller(task="u")).ok


def test_an_approval_is_for_those_arguments_that_caller_and_one_run(mailer, sent):
    runner, elsewhere = mailer(), mailer()
    asked = runner.run("send", {"to": "ada"})
    assert asked.error_type == runner.run("send", {"to": "ada"}).error_type == "confirmation_required"
    (question,) = elsewhere.approvals.pending()
    assert (question.id, question.arguments) == (asked.approval_id, {"to": "ada"})
    elsewhere.approvals.approve(question.id)
    assert not runner.run("send", {"to": "eve"}).ok
    assert not runner.run("send", {"to": "ada"}, Caller("eve")).ok
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: runner.run("send", {"to": "ada"}), range(4)))
    assert sent == ["ada"]


def test_a_model_cannot_approve_its_own_call(mailer, sent):
    runner = mailer()
    approval_id = runner.run("send", {"to": "ada"}).approval_id
    reply = {"skill": "send", "params": {"to": "ada"}, "confirm": True, "approval_id": approval_id}
    assert runner.run_reply(reply)[0].error_type == "confirmation_required"
    assert sent == []


def test_an_approval_expires(mailer, monkeypatch):
    runner = mailer()
    runner.approvals.approve(runner.run("send", {"to": "ada"}).approval_id)
    monkeypatch.setattr(approvals, "LIFETIME", -1)
    assert runner.run("send", {"to": "ada"}).error_type == "confirmation_required"


def test_the_user_can_be_asked_on_the_spot_and_a_refusal_uses_up_no_call(mailer, sent):
    runner, caller = mailer(), Caller(task="t", ask=lambda approval: approval.arguments == {"to": "ada"})
    assert [runner.run("send", {"to": "eve"}, caller).error_type for _ in range(4)] == ["declined"] * 4
    assert runner.run("send", {"to": "ada"}, caller).ok
    assert sent == ["ada"]
