import json
import subprocess
import sys
import textwrap

import pytest

from skillsift import Router

# Run in a child process, before the code under test.
OPENING = """
    from skillsift import Router
    from skillsift.tuning import record_feedback
    router = Router.load("skills", keywords_only=True)
"""
FAULTS = {
    "full disk": """
        import resource, signal
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
    """,
    "kill at a step": """
        import itertools, os, signal, sys
        steps = itertools.count()
        def die(frame, event, function):
            name = function.__qualname__ if event.startswith("c_") else ""
            if name.endswith((".write", ".flush")) or name in ("fsync", "replace"):
                if next(steps) == {step}:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.setprofile(die)
    """,
}


@pytest.fixture
def project(tmp_path, write_skill, monkeypatch):
    """A working folder with three skills."""
    write_skill("weather", "Give the weather forecast for a city, with rain, wind and temperature.")
    write_skill("invoices", "Create and send invoices to customers, and track which are paid.")
    write_skill("recipes", "Find cooking recipes by ingredient, cuisine or diet.")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def load(project):
    """A router over the project that needs no model."""
    return lambda **options: Router.load(project / "skills", keywords_only=True, **options)


@pytest.fixture
def cli(capsys):
    """Run a command, and give its exit status and output, parsed where it is JSON."""
    from skillsift.cli.app import run

    def call(*arguments):
        status = run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in arguments and out else out + err

    return call


@pytest.fixture
def with_fault(project):
    """Run `action` in a new process that has a `router`, and meets a fault after `setup`."""

    def run(fault, action, setup="", **values):
        script = "\n".join(
            [textwrap.dedent(OPENING), setup, textwrap.dedent(FAULTS[fault]).format(**values), action]
        )
        return subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)

    return run
