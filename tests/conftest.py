import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    """Tests see neither the user's settings nor this checkout's. They share the converted models."""
    folder = tmp_path_factory.mktemp("session")
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith("SKILLSIFT_") and name != "SKILLSIFT_CACHE"
        ]:
            patch.delenv(name)
        patch.setenv("SKILLSIFT_CONFIG", str(folder / "user.yaml"))
        patch.setenv("SKILLSIFT_INDEX", str(folder / "index"))
        patch.setenv("XDG_DATA_HOME", str(folder / "data"))
        patch.chdir(folder)
        yield


@pytest.fixture(scope="session")
def starter_folder():
    return ROOT / "skills"


@pytest.fixture(scope="session")
def starter(starter_folder):
    """A router over the starter library, on the real default model."""
    from skillsift import Router

    return Router.load(starter_folder)


@pytest.fixture(scope="session")
def shared():
    """Third-party data beside the checkout, where there is any."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared folder")
    return folder


@pytest.fixture
def write_skill(tmp_path):
    """Write a SKILL.md under tmp_path/skills and return its path."""

    def write(name, description, *front_matter, body=""):
        path = tmp_path / "skills" / name / "SKILL.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [
            "---",
            f"name: {path.parent.name}",
            f"description: {description}",
            *front_matter,
            "---",
            body,
        ]
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write
