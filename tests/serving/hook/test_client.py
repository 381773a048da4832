import json
import os
import shutil
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

MERGE = "merge these PDF files into one document"
SHORT_DEADLINE = "import skillsift.serving.hook.client as client; client.DEADLINE = 0.3"


def has_no_resident_soon(user):
    for _ in range(200):
        if not user.residents():
            return True
        time.sleep(0.05)
    return False


def test_the_client_loads_nothing_that_is_slow_to_import():
    code = "import sys; before = {*sys.modules}; import skillsift.cli.hook; print(*{*sys.modules} - before)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"skillsift"}
    assert not {"re", "json", "typing", "pathlib", "socket", "threading"} & {*loaded}


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"not json",
        b"[]",
        b"\xff\xfe\0",
        b'{"prompt": 7}',
        b'{"prompt": "x", "cwd": "\\u0000"}',
        b"[" * 99999,
    ],
    ids=lambda payload: repr(payload[:12]),
)
def test_bad_input_gets_exit_0_and_no_output(user, payload):
    assert user.run(input=payload) == (0, "", "")


def test_oversized_input_is_drained_and_passed_over(user, project):
    assert user.prompt(MERGE + " " * (17 << 20), project) == []


@pytest.mark.parametrize("flags", [["--nonsense"], ["--skills"], ["--skills", "missing"], ["extra"]])
def test_bad_flags_get_exit_0_and_no_output(user, project, flags):
    assert user.prompt(MERGE, project, *flags) == []


def test_a_broken_model_gets_exit_0_and_no_output(user, project):
    (project / "model").mkdir()
    assert user.prompt(MERGE, project, "--model", project / "model", options={"before": SHORT_DEADLINE}) == []


def test_input_that_never_ends_is_given_up_on(user):
    with user.start(before=SHORT_DEADLINE) as process:
        assert (process.wait(20), process.stdout.read()) == (0, b"")


def test_a_pointer_that_missed_the_deadline_is_given_next_time(user, project):
    (resident,), session = user.residents(), uuid4().hex
    assert user.prompt(MERGE, project)
    resident.suspend()
    try:
        assert user.prompt(MERGE, project, session_id=session, options={"before": SHORT_DEADLINE}) == []
    finally:
        resident.resume()
    assert "pdf-merge" in user.prompt(MERGE, project, session_id=session)


def test_the_socket_lies_in_a_folder_that_only_its_user_can_open(user):
    assert stat.S_IMODE(user.private.stat().st_mode) == 0o700
    assert len(list(user.private.glob("*.sock"))) == 1


@pytest.mark.parametrize("kind", ["open", "link"])
def test_a_folder_that_others_could_have_prepared_is_not_used(newcomer, project, kind):
    if kind == "open":
        newcomer.private.mkdir()
        newcomer.private.chmod(0o777)
    else:
        (project / "elsewhere").mkdir(0o700)
        newcomer.private.symlink_to(project / "elsewhere")
    assert newcomer.prompt(MERGE, project) == []
    assert not list(newcomer.private.iterdir())


def test_first_prompts_at_once_start_one_resident_and_are_all_answered(newcomer, project):
    payload = json.dumps({"prompt": MERGE, "cwd": str(project)}).encode()
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: newcomer.run(input=payload)[1], range(4)))
    assert all("pdf-merge" in reply for reply in replies)
    assert len(newcomer.residents()) == 1


@pytest.mark.slow
@pytest.mark.parametrize("end", ["upgrade", "crash", "stop", "cleaner"])
def test_a_resident_is_replaced_and_pointers_are_still_not_repeated(
    newcomer, project, package, tmp_path, end
):
    newcomer.env["PYTHONPATH"] = str(code := shutil.copytree(package, tmp_path / "code"))
    session = uuid4().hex
    assert "pdf-merge" in newcomer.prompt(MERGE, project, session_id=session)
    (first,) = newcomer.residents()
    match end:
        case "upgrade":
            os.utime(code / "skillsift/errors.py")
        case "crash":
            first.kill()
        case "stop":
            assert newcomer.run("--stop") == (0, f"Stopped process {first.pid}.\n", "")
        case "cleaner":
            next(newcomer.private.glob("*.sock")).unlink()
            assert has_no_resident_soon(newcomer)

    names = newcomer.prompt(f"{MERGE}, with /weather and /pdf-merge", project, session_id=session)

    assert "weather" in names
    assert "pdf-merge" not in names
    assert first not in newcomer.residents()


@pytest.mark.slow
def test_an_idle_resident_exits(newcomer, project):
    newcomer.env["SKILLSIFT_HOOK_IDLE"] = "2"
    assert newcomer.prompt(MERGE, project)
    assert has_no_resident_soon(newcomer)
    assert not list(newcomer.private.glob("*.sock"))


@pytest.mark.slow
def test_without_unix_sockets_the_hook_answers_by_itself(newcomer, project):
    asked = {"session_id": uuid4().hex, "options": {"before": "import _socket; del _socket.AF_UNIX"}}
    assert "pdf-merge" in newcomer.prompt(MERGE, project, **asked)
    assert newcomer.prompt(MERGE, project, **asked) == []
    assert not newcomer.private.exists()
