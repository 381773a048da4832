"""Crashes, bad disks and crowds: nothing is lost, and no answer is wrong."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from skillsift import Router, Settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")

FORECAST = "what is the weather forecast for Oslo"
SKILLSIFT = [sys.executable, "-m", "skillsift"]
# Forks a build for each step that writes a file, and kills it at that step.
KILLED_BUILDS = """
import itertools, os, shutil, signal, sys
from skillsift import Router

library, before, after = sys.argv[1:]
Router.load(library, keywords_only=True, index=f"{before}-imports")
for step in itertools.count():
    index = shutil.copytree(before, f"{after}/{step}")
    if not os.fork():
        steps = itertools.count()
        def die(frame, event, function):
            name = function.__qualname__ if event == "c_call" else ""
            if name in ("BufferedWriter.write", "BufferedWriter.seek", "replace", "flock", "unlink"):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.setprofile(die)
        Router.load(library, keywords_only=True, index=index)
        os._exit(0)
    if not os.WIFSIGNALED(os.wait()[1]):
        break
"""


def answer(library, **options):
    return Router.load(library, **options).route(FORECAST).as_dict()


def limited(limit, *arguments):
    command = ["bash", "-c", f'ulimit {limit}; exec "$@"', "-", *SKILLSIFT, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-70] + bytes([data[-70] ^ 64]) + data[-69:],
    ],
    ids=["emptied", "truncated", "altered"],
)
def test_a_damaged_index_file_is_built_again(library, index, damage):
    right = answer(library)
    files = list(index.rglob("*.bin"))
    assert len(files) >= 3
    for path in files:
        sound = path.read_bytes()
        path.unlink()
        path.write_bytes(damage(sound))
        assert answer(library) == right
        assert path.read_bytes() != damage(sound)


def test_a_build_killed_at_any_write_leaves_no_wrong_answer_and_no_litter(
    library, index, write_skill, tmp_path
):
    answer(library, keywords_only=True)
    write_skill("weather", "Give the tide tables for a harbour.")
    write_skill("forecast", "Give the weather forecast for a city.")
    subprocess.run([sys.executable, "-c", KILLED_BUILDS, library, index, tmp_path / "killed"], check=True)
    right, killed = answer(library, keywords_only=True), list((tmp_path / "killed").iterdir())
    assert len(killed) > 10
    for folder in killed:
        assert answer(library, keywords_only=True, index=folder) == right
        assert {path.name for path in folder.glob("*/*")} == {path.name for path in index.glob("*/*")}


def test_on_a_full_disk_routing_goes_on_and_the_old_index_stays_whole(library, index, write_skill):
    answer(library)
    before = contents(index)
    write_skill("tides", "Give the tide tables for a harbour.")
    routed = limited("-f 0", "route", "tide tables for this harbour", "--json", "--skills", library)
    assert json.loads(routed.stdout)["matches"][0]["name"] == "tides"
    assert routed.stderr.count("in memory only") == 1
    indexed = limited("-f 0", "index", "--skills", library)
    assert indexed.returncode == 2
    assert "disk space" in indexed.stderr.splitlines()[-1]
    assert contents(index) == before


@pytest.fixture
def cache(library, tmp_path, monkeypatch):
    """A cache of this test's own, with a Chinese name, that holds the English model and an index."""
    answer(library)
    cache = tmp_path / "缓存/索引"
    for manifest in Settings.load().cache.glob("models/*/manifest.json"):
        if "all-MiniLM" in manifest.read_text():
            shutil.copytree(manifest.parent, cache / "models" / manifest.parent.name)
    monkeypatch.setenv("SKILLSIFT_CACHE", str(cache))
    monkeypatch.delenv("SKILLSIFT_INDEX")
    answer(library)
    return cache


def test_a_cache_folder_may_have_a_chinese_name(library, cache):
    assert answer(library)["matches"][0]["name"] == "weather"
    assert list(cache.glob("indexes/*/*.bin"))


def test_a_read_only_cache_serves_and_edits_are_still_seen(library, cache, write_skill):
    write_skill("tides", "Give the tide tables for a harbour.")
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root writes anyway
    command = [*bound, *SKILLSIFT, "route", "tide tables for this harbour", "--json", "--skills", library]
    subprocess.run(["chmod", "-R", "a-w", cache], check=True)
    done = subprocess.run(command, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", cache], check=True)
    assert json.loads(done.stdout)["matches"][0]["name"] == "tides"
    assert done.stderr.count("in memory only") == 1


@pytest.mark.slow
def test_eight_processes_build_and_route_at_once(library, index, write_skill, tmp_path):
    for n in range(100):
        write_skill(f"plant-{n}", f"Water plant number {n}. Prune it in month {n}.")
    right = answer(library, index=tmp_path / "alone")
    command = [*SKILLSIFT, "route", FORECAST, "--json", "--skills", library]
    crowd = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(8)]
    assert [json.loads(process.communicate()[0]) for process in crowd] == [right] * 8
    assert answer(library) == right
    assert not list(index.rglob("*.tmp"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("big/SKILL.md", None, "larger than 4 MB"),
        ("big.json", None, "larger than 256 MB"),
        ("deep.yaml", "[" * 500_000, "64 levels"),
        ("deep.json", "[" * 500_000, "64 levels"),
        (
            "laughs.yaml",
            "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9 if n else 0}]\n" for n in range(30)),
            "aliases",
        ),
        ("d/" * 40 + "SKILL.md", "Too deep.", "32"),
    ],
    ids=["skill", "catalogue", "yaml", "json", "aliases", "folders"],
)
def test_a_file_past_a_limit_is_refused_under_a_cap_on_memory_and_time(library, tmp_path, name, text, cause):
    (path := tmp_path / "more" / name).parent.mkdir(parents=True)
    path.write_text(text or "")
    if text is None:
        os.truncate(path, 8 << 30)  # sparse
    roots = ["--skills", library, "--skills", tmp_path / "more" if "/" in name else path]
    report = json.loads(limited("-d 1000000 -t 10", "index", "--keywords-only", "--json", *roots).stdout)
    assert report["skills"] == 2
    assert cause in report["problems"][0]["cause"]


@pytest.mark.slow
def test_an_endless_request_is_refused_under_a_cap_on_memory_and_time(library):
    done = limited("-d 1000000 -t 10; exec </dev/zero", "route", "--keywords-only", "--skills", library)
    assert done.returncode == 2
    assert "the limit is 1,000,000" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["Water plant {}. ", "{}", "/a{}-", "`{} ", " ", "a", "合并{}"])
def test_a_request_just_within_the_limit_is_answered_under_that_cap(library, tmp_path, unit):
    text = "".join(map(unit.format, range(1_000_000)))[:999_900]
    (request := tmp_path / "request").write_text(f"So: {text}. {FORECAST}", encoding="utf-8")
    cap = f"-d 1000000 -t 20; exec <'{request}'"
    done = limited(cap, "route", "--rank", "--json", "--keywords-only", "--skills", library)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["matches"][0]["name"] == "weather"
