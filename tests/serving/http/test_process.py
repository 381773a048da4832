"""`skillsift serve` as a process of its own, with real clients."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from threading import Event

import httpx
import psutil
import pytest

TOKEN = "0123456789abcdef"
BOUND_BY_MODES = (
    ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
)  # root writes anyway


def skillsift(*arguments, **options):
    command = [sys.executable, "-m", "skillsift", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def test_it_answers_as_the_command_line_does(server, starter_folder):
    request = "pull the table out of this PDF"
    with server("serve", "--skills", starter_folder) as url:
        answer = httpx.post(f"{url}/route", json={"request": request, "k": 3}, timeout=120).json()
    assert answer == json.loads(
        skillsift("route", request, "-k", 3, "--json", "--skills", starter_folder).stdout
    )
    assert answer["matches"]


def test_a_library_that_does_not_load_ends_the_server_with_the_cause(tmp_path):
    ended = skillsift("serve", "--port", 0, "--skills", tmp_path / "absent")
    assert (
        ended.returncode == 2 and "absent: does not exist" in ended.stderr and "Traceback" not in ended.stderr
    )


@pytest.mark.slow
def test_no_request_fails_while_skills_are_edited(server, small_library, write_skill, eventually):
    done = Event()
    with server("serve", "--skills", small_library) as url, httpx.Client(base_url=url, timeout=120) as http:

        def ask(worker):
            firsts = []
            while not done.is_set():
                answer = http.post("/route", json={"request": f"/payroll {worker} {len(firsts)}"})
                firsts.append(answer.raise_for_status().json()["matches"][0]["name"])
            return firsts

        http.get("/skills")
        with ThreadPoolExecutor(3) as pool:
            answers = pool.map(ask, range(3))
            try:
                for edit in range(10):
                    (small_library / "hr/payroll/SKILL.md").write_text("---\nname: payr")
                    write_skill("hr/payroll", text := f"Calculate salaries, version {edit}.")
                    eventually(lambda text=text: http.get("/skills/payroll").json()["description"] == text)
            finally:
                done.set()
        assert {first for firsts in answers for first in firsts} == {"payroll"}


@pytest.mark.slow
def test_two_replicas_share_one_prebuilt_index_and_leave_it_as_it_was(
    server, small_library, write_skill, eventually, tmp_path, monkeypatch
):
    index = tmp_path / "index"
    monkeypatch.setenv("SKILLSIFT_INDEX", str(index))
    assert skillsift("index", "--skills", small_library).returncode == 0
    for path in [*index.rglob("*"), index]:
        path.chmod(0o555)

    def contents():
        return {path: (path.stat().st_ino, path.read_bytes()) for path in index.rglob("*") if path.is_file()}

    before, body = contents(), {"request": "join these PDFs", "abstain": False, "explain": True}
    replica = partial(server, "serve", "--skills", small_library, launcher=BOUND_BY_MODES)
    with replica() as one, replica() as two:
        first, second = (httpx.post(f"{url}/route", json=body, timeout=120).json() for url in (one, two))
        write_skill("tides", "Predict tides.")  # which each can keep only in memory
        eventually(lambda: all(httpx.get(f"{url}/skills/tides").is_success for url in (one, two)))
    assert first == second and len(first["matches"]) == 3
    assert before and contents() == before


@pytest.mark.slow
def test_runs_are_limited_and_hanging_up_ends_one(server, write_skill, tmp_path, eventually):
    pid = tmp_path / "pid"
    script = write_skill("wait", "Waits.").with_name("run.py")
    script.write_text(
        f"import os, time\nprint(os.getpid(), file=open({str(pid)!r}, 'w'), flush=True)\ntime.sleep(50)"
    )
    arguments = ("serve", "--allow-run", "--keywords-only", "--skills", tmp_path / "skills")
    with server(*arguments, env={"SKILLSIFT_TOKEN": TOKEN}, serve={"max_runs": 1}) as url:
        headers = {"Authorization": f"Bearer {TOKEN}"}
        connection = HTTPConnection(url.removeprefix("http://"))
        connection.request("POST", "/run", '{"name": "wait"}', headers)
        eventually(lambda: pid.exists() and pid.read_text())
        assert httpx.post(f"{url}/run", json={"name": "wait"}, headers=headers).status_code == 503
        connection.close()
        eventually(lambda: not psutil.pid_exists(int(pid.read_text())))


@pytest.mark.slow
def test_schemathesis_finds_no_fault(server, small_library, tmp_path):
    arguments = ("serve", "--allow-run", "--allow-feedback", "--keywords-only", "--skills", small_library)
    with server(*arguments, env={"SKILLSIFT_TOKEN": TOKEN}) as url:
        httpx.get(f"{url}/skills", headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120)
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--checks=all"]
        options = [f"--header=Authorization: Bearer {TOKEN}", "--seed=1", "--max-examples=25"]
        checked = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


@pytest.mark.slow
def test_the_playground_shows_matches_and_evidence_as_text(server, small_library, write_skill):
    from playwright.sync_api import expect, sync_playwright

    markup = "<img src=x onerror=document.title=1>"
    write_skill("tides", f"Predict tides 潮汐 {markup} for a harbour.")
    with (
        server("serve", "--keywords-only", "--skills", small_library, env={"SKILLSIFT_TOKEN": TOKEN}) as url,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        errors, fetched = [], []
        page.on("pageerror", errors.append)
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(url)
        page.get_by_label("Request").fill("/tides for the harbour 潮汐")
        page.get_by_label("Token").fill(TOKEN)
        first = page.locator("#matches li").first
        expect(first).to_contain_text(markup, timeout=30_000)
        expect(first.locator("dl")).to_contain_text("harbour")
        expect(first.locator("dl")).to_contain_text("潮汐")
        page.get_by_label("Request").fill("thanks!")
        expect(page.get_by_role("status")).to_contain_text("No skill fits")
        expect(page.locator("#matches li")).to_have_count(0)
        assert page.title() == "skillsift" and not errors
        assert all(address.startswith(url) for address in fetched)


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [0.1, 0.3, 0.6])
def test_ctrl_c_during_the_load_ends_it_quietly(starter_folder, tmp_path, monkeypatch, seconds):
    monkeypatch.setenv("SKILLSIFT_INDEX", str(tmp_path))
    command = [sys.executable, "-m", "skillsift", "serve", "--port=0", f"--skills={starter_folder}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Listening"))
        time.sleep(seconds)
        process.send_signal(signal.SIGINT)
        log = process.communicate(timeout=30)[1]
    assert process.returncode in (0, 130) and "Traceback" not in log


@pytest.mark.slow
@pytest.mark.parametrize(("command", "package"), [("serve", "fastapi"), ("mcp", "mcp")])
def test_a_missing_extra_is_named(command, package):
    code = f"import sys; sys.modules[{package!r}] = None; from skillsift.cli import main; main()"
    ended = subprocess.run([sys.executable, "-c", code, command], capture_output=True, text=True, input="")
    assert ended.returncode == 2 and f"skillsift[{command}]" in ended.stderr
