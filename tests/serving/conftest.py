import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
import yaml

from skillsift import Router, Settings
from skillsift.serving.live import LiveRouter
from skillsift.serving.roles import Policy
from skillsift.serving.service import Service


@pytest.fixture
def eventually():
    """Wait for a condition, for far longer than it should need."""

    def wait(condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait


@pytest.fixture
def small_library(write_skill, tmp_path):
    write_skill("docs/pdf-merge", "Merge several PDF files into one.", body="Use qpdf to join the pages.")
    write_skill("docs/pdf-split", "Split a PDF file into pages.")
    write_skill("hr/payroll", "Calculate salaries and print payslips as PDF.", body="Ask finance first.")
    return tmp_path / "skills"


@pytest.fixture
def start_service(small_library, tmp_path):
    """A service on the small library, by keywords alone, with these `serve` settings."""
    with ExitStack() as stack:

        def start(load=None, **serve):
            settings = Settings.load(tmp_path, skills=[small_library], keywords_only=True, serve=serve)
            live = stack.enter_context(LiveRouter(load or (lambda: Router.load(settings=settings))))
            return Service(live, Policy.of(settings))

        yield start


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Run `skillsift ARGUMENTS` on a free loopback port, and give its URL."""

    @contextmanager
    def running(*arguments, env=(), launcher=(), **settings):
        folder = tmp_path_factory.mktemp("server")
        (folder / "user.yaml").write_text(yaml.safe_dump(settings))
        with subprocess.Popen(
            [*launcher, sys.executable, "-m", "skillsift", *map(str, arguments), "--port", "0"],
            cwd=folder,
            env=os.environ | {"SKILLSIFT_CONFIG": str(folder / "user.yaml")} | dict(env),
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                line = next((line for line in process.stderr if line.startswith("Listening on ")), None)
                assert line, "the server ended without listening"
                yield line.split()[-1]
            finally:
                process.terminate()
                log = process.communicate(timeout=30)[1]
            assert "Traceback" not in log, log

    return running
