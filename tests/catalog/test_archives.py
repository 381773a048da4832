import os
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillsift.catalog import archives
from skillsift.errors import InputError, LimitError

PATHS = st.lists(st.sampled_from(["a", "b", ".", ".."]), min_size=1, max_size=3).map("/".join)


def skill(description):
    return f"---\ndescription: {description}\n---\n"


@pytest.fixture
def pack(tmp_path):
    def pack(files, links=()):
        with zipfile.ZipFile(tmp_path / "team.zip", "w", zipfile.ZIP_DEFLATED) as packed:
            for name, text in files.items():
                packed.writestr(name, text)
            for name, target in dict(links).items():
                member = zipfile.ZipInfo(name)
                member.external_attr = 0o120777 << 16
                packed.writestr(member, str(target))
        return tmp_path / "team.zip"

    return pack


@pytest.fixture
def repository(write, tmp_path):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(["git", *who, *arguments], cwd=tmp_path / "team.git", env=environment, check=True)

    for tag in ("v1", "v2"):
        write("team.git/pdf/SKILL.md", skill(tag))
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", tag], ["tag", "-am", tag, tag]):
            git(*arguments)
    return tmp_path / "team.git"


def test_a_zip_file_is_unpacked_once_and_again_when_it_changes(pack, find, only):
    archive = pack({"team-1.0/pdf/SKILL.md": skill("old"), "__MACOSX/pdf/SKILL.md": "junk"})
    assert find(archive) == find(archive)
    old, new = only(archive), only(pack({"team-2.0/pdf/SKILL.md": skill("new")}))
    assert (old.description, new.description) == ("old", "new")
    assert old.id == new.id == "team.zip:pdf"


@pytest.mark.parametrize(("place", "name"), [("SKILL.md", "team"), ("pdf/SKILL.md", "pdf")])
def test_a_zip_file_may_hold_one_skill(pack, only, place, name):
    assert only(pack({place: skill("one")})).name == name


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_names_are_read_as_macos_and_windows_write_them(pack, only, encoding, separator):
    name = "整理文件".encode(encoding)
    archive = pack({f"{'x' * len(name)}{separator}SKILL.md": skill("one")})
    archive.write_bytes(archive.read_bytes().replace(b"x" * len(name), name))
    assert only(archive).name == "整理文件"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60, deadline=None)
@given(st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=4))
def test_a_zip_file_damaged_anywhere_is_unpacked_or_refused_by_name(pack, tmp_path_factory, damage):
    archive = pack({"a/SKILL.md": skill("one"), "a/b": "two"}, {"c": "a"})
    raw = bytearray(archive.read_bytes())
    for place, byte in damage.items():
        raw[place % len(raw)] = byte
    archive.write_bytes(raw)
    try:
        assert archives.unpack(str(archive), tmp_path_factory.mktemp("cache")).is_dir()
    except InputError as error:
        assert str(error).startswith(str(archive))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60, deadline=None)
@given(st.lists(PATHS, unique=True, max_size=2), st.dictionaries(PATHS, PATHS, max_size=3))
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_names_and_links_write_outside_the_library(pack, tmp_path_factory, names, links):
    cache = tmp_path_factory.mktemp("cache")
    with suppress(InputError):
        archives.unpack(str(pack(dict.fromkeys(names, "x"), links)), cache)
    places = [Path(parent, name) for parent, folders, files in os.walk(cache) for name in folders + files]
    assert all(len(parts := place.relative_to(cache).parts) <= 3 or parts[3] == "team" for place in places)


def test_old_versions_leave_the_cache(pack, only, tmp_path):
    for version in range(6):
        only(pack({"pdf/SKILL.md": skill(version)}))
    assert len(list((tmp_path / "缓存").rglob("SKILL.md"))) == 3


def test_unpacking_at_once_gives_everyone_the_whole_library(pack, find):
    archive = pack({f"skill-{number}/SKILL.md": skill(number) for number in range(30)})
    with ThreadPoolExecutor(8) as pool:
        assert {len(entries) for entries, _ in pool.map(find, [archive] * 8)} == {30}


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped"])
def test_a_name_that_points_outside_is_refused(pack, find, tmp_path, name):
    with pytest.raises(InputError, match="points outside"):
        find(pack({name: "x"}))
    assert not list(tmp_path.rglob("*escaped"))


def test_links_work_inside_a_library_and_never_lead_out(pack, write, load):
    secret = write("outside/SKILL.md", skill("secret"))
    links = {
        "a/SKILL.md": "../text.md",
        "b/SKILL.md": secret,
        "c": secret.parent,
        "loop": "loop",
        "loop/x": "y",
    }
    skills, _ = load(pack({"text.md": skill("shared")}, links))
    assert [found.description for found in skills] == ["shared"]


def test_a_bomb_and_too_many_files_are_refused(pack, find, monkeypatch):
    with pytest.raises(LimitError, match="times its size"):
        find(pack({"zeros": bytes(40 << 20)}))
    monkeypatch.setattr(archives, "MAX_FILES", 1)
    with pytest.raises(LimitError, match="files"):
        find(pack({"a": "", "b": ""}))


def test_a_damaged_zip_file_is_named(write, find):
    with pytest.raises(InputError, match=r"team\.zip: cannot be unpacked"):
        find(write("team.zip", "PK nothing"))


def test_a_git_tag_is_fetched_once_and_can_be_rolled_back(repository, only):
    old, new = (only(f"{repository.as_uri()}@{tag}") for tag in ("v1", "v2"))
    assert (old.description, new.description) == ("v1", "v2")
    assert old.id == new.id == "team:pdf"
    shutil.rmtree(repository)
    assert only(f"{repository.as_uri()}@v1") == old


def test_two_tags_of_one_repository_get_labels_of_their_own(repository, find):
    entries, _ = find(*(f"{repository.as_uri()}@{tag}" for tag in ("v1", "v2")))
    assert [entry.source for entry in entries] == ["team@v1", "team@v2"]


def test_an_unknown_tag_is_named(repository, find):
    with pytest.raises(InputError, match=r"@v9: cannot be fetched .*refs/tags/v9"):
        find(f"{repository.as_uri()}@v9")


@pytest.mark.parametrize(
    "root",
    [
        "file:///x.git",
        "file:///x.git@--upload-pack=x",
        "ssh://-oProxyCommand=x/y@v1",
        "ext::x://y/z@v1",
        "https://me:hunter2@example.invalid/x",
    ],
)
def test_only_a_plain_url_with_a_tag_reaches_git(find, monkeypatch, root):
    monkeypatch.delattr(subprocess, "run")
    with pytest.raises(InputError, match="not a git URL with a tag") as caught:
        find(root)
    assert "hunter2" not in str(caught.value)
