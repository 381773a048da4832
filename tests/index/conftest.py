import pytest


@pytest.fixture
def library(write_skill, tmp_path):
    write_skill("weather", "Give the weather forecast for a city.")
    write_skill("invoices", "Create and send invoices to customers.")
    return tmp_path / "skills"


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    """Each test's own index folder."""
    monkeypatch.setenv("SKILLSIFT_INDEX", str(tmp_path / "index"))
    return tmp_path / "index"
