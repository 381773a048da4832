"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from skillsift import Settings

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = sorted({*MANUAL, *ROOT.glob("[!.]*/README.md")})


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    return [token for token in tokens(page) if token.type == "fence" and token.info in ("python", "sh")]


def program(page):
    """A page's examples as one script, each on the page's own line so that a traceback points into it."""
    lines = []
    for block in examples(page):
        lines += [""] * (block.map[0] + 1 - len(lines))
        if block.info == "python":
            lines += block.content.splitlines()
        else:
            command = ["bash", "-euo", "pipefail", "-c", block.content]
            lines.append(f"__import__('subprocess').run({command!r}, check=True)")
    return "\n".join(lines)


def anchors(page):
    """The page's headings, as GitHub names them in links."""
    found = tokens(page)
    titles = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    for part in ("skills", "eval/cases", "docs/examples"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "skillsift.yaml", folder)
    return folder


@pytest.fixture
def newcomer(tmp_path):
    """The variables of a user with an empty home, who shares only what has been downloaded."""
    (home := tmp_path / "home").mkdir()
    downloads = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    personal = ("SKILLSIFT_", "XDG_", "CLAUDE_", "CODEX_")
    return {key: value for key, value in os.environ.items() if not key.startswith(personal)} | {
        "HOME": str(home),
        "XDG_DATA_HOME": str(home / "data"),
        "XDG_CACHE_HOME": str(downloads),
        "SKILLSIFT_CACHE": str(Settings.load().cache),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    }


@pytest.mark.parametrize("page", [page for page in MANUAL if examples(page)], ids=name)
def test_the_examples_run_in_order(page, project, newcomer, tmp_path):
    script = tmp_path / f"{page.name}.py"
    script.write_text(program(page), encoding="utf-8")
    with subprocess.Popen(
        [sys.executable, script], cwd=project, env=newcomer, stdin=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            assert process.wait(timeout=400) == 0, f"An example in {name(page)} failed: see standard error."
        finally:
            with suppress(ProcessLookupError):  # an example may have left a server running
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_relative_links_resolve(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    links = [urlsplit(link) for token in inline if (link := token.attrGet("href") or token.attrGet("src"))]

    def resolves(link):
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        if not (target.exists() and target.is_relative_to(ROOT.resolve())):
            return False
        return not link.fragment or target.suffix != ".md" or unquote(link.fragment) in anchors(target)

    assert [link.geturl() for link in links if not link.scheme and not resolves(link)] == []
