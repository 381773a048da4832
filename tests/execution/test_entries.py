import asyncio
import subprocess
import sys
import threading
import zipfile
from datetime import date

import pytest

from skillsift import skill

DOUBLING = {
    "run.py": "import json, sys; print('working'); print(json.dumps([json.load(sys.stdin)['x'] * 2]))",
    "run.js": "console.log(JSON.stringify([JSON.parse(require('fs').readFileSync(0)).x.repeat(2)]))",
    "main.py": "def execute(x):\n    print('working')\n    return [x * 2]",
}

# It starts a child, a child in a session of its own, and a daemon whose parent is gone; then it hangs.
FAMILY = """
    import os, pathlib, subprocess, sys, time
    def execute():
        children = [subprocess.Popen(["sleep", "300"], env={}, start_new_session=new).pid for new in (0, 1)]
        daemon = subprocess.check_output("sleep 300 >/dev/null & echo $!", shell=True, start_new_session=True)
        print("so far")
        pathlib.Path("draft").write_text(" ".join(map(str, [os.getpid(), *children, int(daemon)])))
        os.rename("draft", "pids")
        time.sleep(300)
"""


@pytest.fixture
def family_is_gone(tmp_path, until, is_gone):
    return lambda: until(lambda: all(is_gone(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


@pytest.mark.parametrize("file", DOUBLING)
def test_each_layout_runs(script, runner_of, file):
    script("double", DOUBLING[file], file, version="1.2.0")
    result = runner_of().run("double", {"x": "汉"})
    assert (result.status, result.result, result.version) == ("ok", ["汉汉"], "1.2.0")


def test_execute_may_be_async_import_its_neighbours_and_return_dates(script, runner_of):
    folder = script(
        "today", "from calls import DAY\nasync def execute():\n    return {'day': DAY, 'n': float('nan')}"
    )
    (folder / "calls.py").write_text("import datetime; DAY = datetime.date(2024, 2, 29)")
    assert runner_of().run("today").result == {"day": "2024-02-29", "n": "NaN"}


def test_a_declared_script_runs_in_the_callers_folder(write_skill, runner_of, tmp_path):
    folder = write_skill("where", "Says where", "script: where.sh").parent
    (folder / "where.sh").write_text("pwd")
    assert runner_of().run("where").result == str(tmp_path)


def test_a_script_outside_the_skills_folder_does_not_run(script, runner_of, function, tmp_path):
    (tmp_path / "other.py").write_text("print(1)")
    outside = function("outside", None, folder=script("any", ""), entry="../../other.py")
    assert runner_of(outside).run("outside").error_type == "not_runnable"


def test_a_skill_of_instructions_returns_them(write_skill, runner_of):
    folder = write_skill("proofread", "Proofreads", body="Read it aloud.").parent
    assert runner_of().run("proofread").result == {"instructions": "Read it aloud.", "folder": str(folder)}


def test_a_function_gets_the_types_of_its_signature(runner_of):
    @skill
    def weekday(day: date):
        """Name the day."""
        return day.isoweekday()

    assert runner_of(weekday).run("weekday", {"day": "2024-02-29"}).result == 4


def test_an_async_function_runs_on_the_callers_loop_or_without_one(runner_of, function):
    async def loop_id():
        return id(asyncio.get_running_loop())

    async def main():
        return (await runner.run_async("loop")).result == await loop_id()

    runner = runner_of(function("loop", loop_id))
    assert asyncio.run(main())
    assert runner.run("loop").ok


@pytest.mark.parametrize(
    "file, code",
    [
        ("run.py", """print('{"error": {"code": "NO_FILE", "message": "Not there"}}'); exit(1)"""),
        ("main.py", "class E(Exception): code = 'NO_FILE'\ndef execute(): raise E('Not there')"),
    ],
)
def test_a_skills_own_error_code_comes_back(script, runner_of, file, code):
    script("fail", code, file)
    result = runner_of().run("fail")
    assert (result.error_type, result.error_code, result.message) == ("skill_error", "NO_FILE", "Not there")


def test_a_crash_or_stray_output_is_reported_with_what_was_printed(script, runner_of):
    script("crash", "def execute(): return 1 / 0")
    script("chatty", "print('hello')", "run.py")
    crash, chatty = map(runner_of().run, ["crash", "chatty"])
    assert crash.message == "ZeroDivisionError: division by zero"
    assert "main.py" in crash.output
    assert (chatty.error_type, chatty.output) == ("invalid_output", "hello")


def test_endless_output_is_cut_off(script, runner_of, configure):
    configure(max_output=100_000)
    script("flood", "while True: print('line ' * 100)", "run.py")
    result = runner_of().run("flood")
    assert result.error_type == "output_limit"
    assert 0 < len(result.output) < 5000


def test_a_timeout_ends_the_whole_tree_and_returns_the_output_so_far(script, runner_of, family_is_gone):
    script("hang", FAMILY, timeout=1.5)
    result = runner_of().run("hang")
    assert (result.error_type, result.output) == ("timeout", "so far")
    assert family_is_gone()


def test_so_does_a_cancellation(script, runner_of, family_is_gone, until, tmp_path):
    script("hang", FAMILY)
    cancel = threading.Event()
    threading.Thread(target=lambda: until((tmp_path / "pids").exists) and cancel.set()).start()
    result = runner_of().run("hang", cancel=cancel)
    assert (result.error_type, result.output) == ("cancelled", "so far")
    assert family_is_gone()


def test_so_does_cancelling_the_task(script, runner_of, family_is_gone, until, tmp_path):
    async def main():
        task = asyncio.create_task(runner_of().run_async("hang"))
        await asyncio.to_thread(until, (tmp_path / "pids").exists)
        task.cancel()
        await task

    script("hang", FAMILY)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert family_is_gone()


@pytest.mark.slow
def test_a_skill_does_not_outlive_a_caller_that_is_killed(script, tmp_path, until, is_gone):
    script("hang", "import os, time; os.symlink(str(os.getpid()), 'pid'); time.sleep(300)", "run.py")
    program = "import skillsift.execution as e, skillsift as s; e.Runner(s.Router.load('skills')).run('hang')"
    with subprocess.Popen([sys.executable, "-c", program]) as caller:
        until((tmp_path / "pid").is_symlink)
        caller.kill()
    assert until(lambda: is_gone(int(str((tmp_path / "pid").readlink()))))


def test_a_function_that_hangs_times_out(runner_of, function):
    released = threading.Event()
    runner = runner_of(
        function("plain", released.wait, timeout=0.05),
        function("async", lambda: asyncio.sleep(60), timeout=0.05),
    )
    assert [runner.run(name).error_type for name in ("plain", "async")] == ["timeout"] * 2
    released.set()


def write_wheel(folder, version):
    with zipfile.ZipFile(folder / f"pinned-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("pinned.py", f"VERSION = {version!r}")
        wheel.writestr(
            f"pinned-{version}.dist-info/METADATA",
            f"Metadata-Version: 2.1\nName: pinned\nVersion: {version}\n",
        )
        wheel.writestr(
            f"pinned-{version}.dist-info/WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        )
        wheel.writestr(f"pinned-{version}.dist-info/RECORD", "")


def test_two_skills_pin_conflicting_versions_and_each_environment_is_built_once(
    script, runner_of, tmp_path, monkeypatch
):
    monkeypatch.setenv("UV_NO_CACHE", "1")
    (wheels := tmp_path / "wheels").mkdir()
    for name, version in (("old", "1.0"), ("new", "2.0"), ("missing", "3.0")):
        folder = script(name, "import pinned\ndef execute(): return pinned.VERSION")
        (folder / "requirements.txt").write_text(
            f"--no-index\n--find-links {wheels}\npinned=={version}\n", "utf-16"
        )
    write_wheel(wheels, "1.0")
    write_wheel(wheels, "2.0")
    assert runner_of().run("old").error_type == "permission_denied"
    runner = runner_of(grants={"*": ["install"]})
    assert [runner.run(name).result for name in ("old", "new")] == ["1.0", "2.0"]
    failed = runner.run("missing")
    assert failed.error_type == "install_failed"
    assert "pinned==3.0" in failed.output
    for wheel in wheels.iterdir():
        wheel.unlink()
    assert runner.run("old").result == "1.0"
