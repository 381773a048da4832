import shutil
import threading
import time

import pytest
import watchfiles

from skillsift import Router, Settings
from skillsift.errors import InputError
from skillsift.serving import live as module
from skillsift.serving.live import LiveRouter


@pytest.fixture
def live(start_service, monkeypatch):
    """As with a library so large that only events lead to a scan."""
    monkeypatch.setattr(module, "_IDLE_SHARE", 1e-9)
    return start_service().live


def names(router):
    return {skill.name for skill in router.skills}


def test_added_edited_and_deleted_skills_go_live(live, write_skill, eventually):
    router = live.ready_for().result()
    path = write_skill("new/deep/tides", "Predict tides.")
    eventually(lambda: "tides" in names(router))
    write_skill("new/deep/tides", "Predict times.")
    eventually(lambda: router.skill("tides").description == "Predict times.")
    shutil.rmtree(path.parent)
    eventually(lambda: "tides" not in names(router))


def test_a_half_written_edit_keeps_the_last_good_version(live, small_library, write_skill, eventually):
    router = live.ready_for().result()
    (small_library / "hr/payroll/SKILL.md").write_text("---\nname: payroll\ndescrip")
    write_skill("marker", "Shows that the scan has run.")
    eventually(lambda: "marker" in names(router))
    assert router.skill("payroll").description.startswith("Calculate salaries")


def test_a_vanished_root_is_reported_while_the_old_skills_serve(live, small_library, write_skill, eventually):
    router = live.ready_for().result()
    small_library.rename(small_library.with_name("gone"))
    eventually(lambda: live.trouble)
    assert "payroll" in names(router)
    write_skill("tides", "Predict tides.")
    eventually(lambda: names(router) == {"tides"} and not live.trouble)


def test_feedback_written_by_another_process_is_learned(live, eventually):
    router = live.ready_for().result()
    router.settings.feedback.write_text('{"request": "zorp it", "expect": ["payroll"]}\n')
    eventually(lambda: router.route("zorp it").names[:1] == ["payroll"])


def test_a_link_moved_to_another_release_is_followed(tmp_path, write_skill, eventually, monkeypatch):
    monkeypatch.setattr(module, "_IDLE_SHARE", 1e-9)
    write_skill("v1/old", "The old one.")
    write_skill("v2/new", "The new one.")
    (tmp_path / "current").symlink_to("skills/v1")
    with LiveRouter(lambda: Router.load(tmp_path / "current", keywords_only=True)) as live:
        router = live.ready_for().result()
        (tmp_path / "next").symlink_to("skills/v2")
        (tmp_path / "next").replace(tmp_path / "current")
        eventually(lambda: names(router) == {"new"})
        write_skill("v2/newer", "Added afterwards.")
        eventually(lambda: "newer" in names(router))


@pytest.mark.slow
def test_a_skill_linked_in_later_is_followed(live, small_library, tmp_path, eventually):
    router = live.ready_for().result()
    (own := tmp_path / "tides").mkdir()
    time.sleep(0.6)  # until the watch has begun
    (small_library / "tides").symlink_to(own)
    for edit in range(2):
        time.sleep(1.1)  # past the scan that follows any change
        (own / "SKILL.md").write_text(f"---\ndescription: Edit {edit}\n---\n")
        eventually(lambda edit=edit: f"Edit {edit}" in {skill.description for skill in router.skills})


def test_a_catalogue_file_is_followed(tmp_path, eventually):
    path = tmp_path / "tools.jsonl"
    path.write_text('{"name": "a", "description": "One."}\n')
    with LiveRouter(lambda: Router.load(path, keywords_only=True)) as live:
        router = live.ready_for().result()
        path.write_text('{"name": "b", "description": "Two."}\n')
        eventually(lambda: names(router) == {"b"})


def test_folders_that_cannot_be_watched_are_scanned(
    start_service, write_skill, eventually, monkeypatch, caplog
):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    router = start_service().live.ready_for().result()
    write_skill("tides", "Predict tides.")
    eventually(lambda: "tides" in names(router))
    assert "watch limit" in caplog.text


def test_there_is_no_router_until_it_has_loaded(small_library):
    go = threading.Event()
    with LiveRouter(lambda: go.wait() and Router.load(small_library, keywords_only=True)) as live:
        assert live.now() is None
        assert not live.ready_for().cancel()
        go.set()
        assert live.ready_for().result() is live.now("merge")


def test_a_failed_load_raises_and_is_tried_again(tmp_path, write_skill, monkeypatch):
    with LiveRouter(lambda: Router.load(tmp_path / "skills", keywords_only=True)) as live:
        with pytest.raises(InputError, match="does not exist"):
            live.ready_for().result()
        write_skill("tides", "Predict tides.")
        monkeypatch.setattr(module, "_RETRY", 0)
        assert names(live.ready_for().result()) == {"tides"}


@pytest.mark.slow
def test_multilingual_vectors_are_built_in_the_background_when_first_needed(small_library, tmp_path):
    with LiveRouter(lambda: Router.load(small_library, settings=Settings.load(tmp_path))) as live:
        router = live.ready_for().result()
        assert not router.is_ready("合并两个文档")
        assert live.now("合并两个文档") is None
        assert live.now("merge two documents") is router
        assert live.ready_for("合并两个文档").result().is_ready("合并两个文档")
