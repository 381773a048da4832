import json

import pytest

from skillsift.catalog.discovery import scan
from skillsift.catalog.reading import read


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON values under tmp_path and return the path."""

    def write(place, content):
        path = tmp_path / place
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def find(tmp_path):
    """Scan roots, by default tmp_path/skills."""

    def find(*roots, **options):
        return scan([str(root) for root in roots or [tmp_path / "skills"]], tmp_path / "缓存", **options)

    return find


@pytest.fixture
def load(find):
    """The skills under some roots, and every problem."""

    def load(*roots, **options):
        entries, problems = find(*roots, **options)
        results = [read(entry) for entry in entries]
        skills = [skill for found, _ in results for skill in found]
        return skills, problems + [problem for _, found in results for problem in found]

    return load


@pytest.fixture
def only(load):
    """The one skill under a root that has no problem."""

    def only(*roots):
        (skill,), problems = load(*roots)
        assert problems == []
        return skill

    return only
