import json
import textwrap
import time

import psutil
import pytest

from skillsift import Router, Skill
from skillsift.execution import Runner

ANYTHING = {"type": "object"}


@pytest.fixture(autouse=True)
def configure(tmp_path, monkeypatch):
    """Each test has its own folder, cache and user settings; call this to add to the `run` section."""
    file = tmp_path / "user.yaml"
    monkeypatch.setenv("SKILLSIFT_CONFIG", str(file))
    monkeypatch.setenv("SKILLSIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SKILLSIFT_KEYWORDS_ONLY", "true")
    monkeypatch.delenv("SKILLSIFT_INDEX")
    monkeypatch.chdir(tmp_path)

    def write(**run):
        file.write_text(json.dumps({"run": {"data": str(tmp_path / "data"), **run}}))

    write()
    return write


@pytest.fixture
def script(tmp_path):
    """Write a skill's folder under tmp_path/skills, around one file of code."""

    def write(name, code, file="main.py", schema=ANYTHING, **manifest):
        folder = tmp_path / "skills" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "skill.yaml").write_text(json.dumps({"name": name, "description": name, **manifest}))
        (folder / "schema.json").write_text(json.dumps(schema))
        (folder / file).write_text(textwrap.dedent(code), encoding="utf-8")
        return folder

    return write


@pytest.fixture
def function():
    """A skill around a Python function."""

    def make(name, code, **fields):
        return Skill(
            **{"name": name, "description": name, "function": code, "input_schema": ANYTHING, **fields}
        )

    return make


@pytest.fixture
def runner_of(tmp_path):
    """A runner over the given skills, else over tmp_path/skills."""

    def make(*skills, **options):
        return Runner(Router.load(list(skills) or tmp_path / "skills", keywords_only=True), **options)

    return make


@pytest.fixture
def until():
    """Wait for a condition, and return its value."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture
def is_gone():
    def check(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return check
