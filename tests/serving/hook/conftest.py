import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import pytest

import skillsift
from skillsift import Settings

SKILLS = {
    "pdf-merge": "Merge several PDF files into one document.",
    "weather": "Get the weather forecast for a city: temperature, rain and wind.",
    "send-email": "Send an email message to a recipient.",
}


class User:
    """Someone with a home and a resident process of their own."""

    def __init__(self, folder, package, cache):
        self.home, self.run_folder = folder / "home", folder / ("缓存 索引" * 12)  # too long for a socket
        self.home.mkdir()
        self.run_folder.mkdir()
        self.private = self.run_folder / f"skillsift-{os.getuid()}"
        self.env = {
            "PATH": os.defpath,
            "HOME": str(self.home),
            "TMPDIR": str(self.run_folder),
            "PYTHONPATH": str(package),
            "SKILLSIFT_CACHE": str(cache),
            "SKILLSIFT_INDEX": str(folder / "index"),
            "SKILLSIFT_HOOK_IDLE": "120",
        }

    def start(self, *arguments, cwd=None, before="", **env):
        code = f"{before}\nfrom skillsift.cli import main; main()"
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-P", "-c", code, "hook", *map(str, arguments)]
        return subprocess.Popen(command, cwd=cwd or self.home, env=self.env | env, **streams)

    def run(self, *arguments, input=b"", **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(input, timeout=60)
        return process.returncode, out.decode(), err.decode()

    def prompt(self, text, project, *arguments, options=None, **event):
        """The names that the hook points to."""
        payload = json.dumps({"prompt": text, "cwd": str(project)} | event, ensure_ascii=False).encode()
        status, out, err = self.run(*arguments, input=payload, **options or {})
        assert (status, err) == (0, "")
        self.reply = out and json.loads(out)
        return re.findall("<name>(.*?)</name>", out and self.reply["hookSpecificOutput"]["additionalContext"])

    def residents(self):
        """Those that this user's hook started: they work in its private folder."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if "skillsift.serving.hook.resident" in process.cmdline() and process.cwd() == str(
                    self.private
                ):
                    found.append(process)
        return found

    def leave(self):
        for process in self.residents():
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """A copy of the code: a resident exits when its code changes, as it may in a checkout."""
    folder = tmp_path_factory.mktemp("package")
    shutil.copytree(Path(skillsift.__file__).parent, folder / "skillsift")
    with (folder / "skillsift/serving/hook/client.py").open("a") as client:
        client.write("DEADLINE = 30\n")  # so that a busy machine fails no test
    return folder


@pytest.fixture(scope="session")
def cache(tmp_path_factory, starter):
    """A cache of its own, with the models that `starter` has had converted."""
    folder = tmp_path_factory.mktemp("cache") / "缓存" / "索引"
    folder.mkdir(parents=True)
    (folder / "models").symlink_to(Settings.load().cache / "models")
    return folder


@pytest.fixture(scope="session")
def user(tmp_path_factory, package, cache):
    """Tests share this user's warm resident."""
    user = User(tmp_path_factory.mktemp("user"), package, cache)
    (catalogue := user.home / "skills.json").write_text('[{"name": "greet", "description": "Say hello."}]')
    assert user.run("--check", "--skills", catalogue)[0] == 0
    yield user
    user.leave()


@pytest.fixture
def newcomer(tmp_path, package, cache):
    """A user with no resident yet."""
    user = User(tmp_path, package, cache)
    yield user
    user.leave()


@pytest.fixture
def make_project(tmp_path):
    numbers = count()

    def make(skills=SKILLS, within=".claude/skills"):
        project = tmp_path / f"项目 {next(numbers)}"
        for name, description in skills.items():
            (folder := project / within / name).mkdir(parents=True)
            text = f"---\nname: {name}\ndescription: {description}\n---\nTHE BODY\n"
            (folder / "SKILL.md").write_text(text, encoding="utf-8")
        return project

    return make


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A scratch home for tests that run in this process."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "own"))
    (tmp_path / "own").mkdir()
    return tmp_path / "own"
