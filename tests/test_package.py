"""What the package exports, and that it works once installed away from this checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

import skillsift

ROOT = Path(__file__).parent.parent
EXPORTS = {
    *("Router", "Selection", "Match", "Access", "Settings", "Skill", "skill", "Problem", "SkillsiftError"),
    *("Case", "load_cases", "evaluate", "Report", "lint", "suggest", "record_feedback"),
}


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def test_the_export_list():
    assert sorted(skillsift.__all__) == dir(skillsift) == sorted(EXPORTS)
    assert {getattr(skillsift, name).__name__ for name in EXPORTS} == EXPORTS
    assert not hasattr(skillsift, "Selector")


def test_importing_the_package_loads_the_standard_library_alone():
    code = "import sys; before = set(sys.modules); import skillsift; print(*set(sys.modules) - before)"
    loaded = {module.partition(".")[0] for module in run(sys.executable, "-c", code).split()}
    assert loaded - sys.stdlib_module_names == {"skillsift"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's package, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "router", folder / "router", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Add the package")):
        run(*git, *step, cwd=folder)
    return folder


def lend(requirements, site, extras=()):
    """Link these installed packages, and all that they need, into `site`: downloading them takes minutes."""
    for needed in map(Requirement, requirements):
        if needed.marker and not any(needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            continue
        package = distribution(needed.name)
        tops = {file.parts[0] for file in package.files} - {"..", "__pycache__"}
        new = [top for top in tops if not (site / top).exists()]
        for top in new:
            (site / top).symlink_to(package.locate_file(top))
        if new or needed.extras:
            lend(package.requires or (), site, needed.extras)


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if "__pycache__" not in path.parts}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_runs_with_no_extra(source, repository, starter_folder, tmp_path):
    uv, venv = find_uv_bin(), tmp_path / "venv"
    run(uv, "venv", "--python", sys.executable, venv)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    lend(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"], site)
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(uv, "build", "--python", sys.executable, "--out-dir", tmp_path / "dist", repository)
        (target,) = (tmp_path / "dist").glob("*.whl")
    # Without --no-deps, an upgrade would write through the links.
    run(uv, "pip", "install", "--no-deps", "--python", venv, target)
    assert files(site / "skillsift") == files(repository / "router/skillsift")

    shutil.copytree(starter_folder, tmp_path / "skills")
    command = venv / "bin/skillsift"
    selection = json.loads(run(command, "route", "merge these two PDF files", "--json", cwd=tmp_path))
    assert selection["matches"][0]["name"] == "pdf-merge"
    run(command, "eval", "--html", "report.html", cwd=tmp_path)
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
