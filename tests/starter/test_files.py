import hashlib
import os
from datetime import datetime
from pathlib import Path

import pytest

LAST_SPRING = datetime(2024, 4, 15).timestamp()


def write(*names):
    """Each file holds its own first name, so that a move can be traced."""
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name, "utf-8")


def contents():
    return {path.as_posix(): path.read_text("utf-8") for path in Path().rglob("*") if path.is_file()}


def found(result):
    return [Path(file["path"]).as_posix() for file in result["files"]]


def test_organising_only_plans_until_told_to_apply(call):
    write("a.pdf", "b.JPG")
    plan = call("organize-folder", path=".")
    assert contents() == {"a.pdf": "a.pdf", "b.JPG": "b.JPG"}
    assert call("organize-folder", path=".", apply=True)["moves"] == plan["moves"]
    assert contents() == {"Documents/a.pdf": "a.pdf", "Images/b.JPG": "b.JPG"}


def test_organising_never_overwrites_or_deletes(call):
    names = ["a.pdf", "a (2).pdf", "Documents/a.pdf", ".hidden", "film.mp4.part", "Images", "b.png"]
    write(*names)
    result = call("organize-folder", path=".", apply=True)
    after = contents()
    assert sorted(after.values()) == sorted(names)
    assert after["Documents/a (3).pdf"] == "a.pdf"
    assert {"Documents/a.pdf", ".hidden", "film.mp4.part"} <= after.keys()
    assert all(after[move["to"]] == move["from"] for move in result["moves"])


def test_organising_moves_nothing_through_a_link(call, tmp_path):
    write("inbox/a.pdf", "elsewhere/b.txt")
    Path("inbox/Documents").symlink_to(tmp_path / "elsewhere")
    result = call("organize-folder", path="inbox", apply=True)
    assert (result["moves"], result["skipped"][0]["file"]) == ([], "a.pdf")


def test_files_can_be_organised_by_month(call):
    write("a.pdf")
    os.utime("a.pdf", (LAST_SPRING, LAST_SPRING))
    call("organize-folder", path=".", by="month", apply=True)
    assert contents() == {"2024-04/a.pdf": "a.pdf"}


@pytest.mark.parametrize("skill", ["organize-folder", "file-search"])
def test_a_missing_folder_is_an_error(call, skill):
    assert call(skill, path="absent") == "NOT_A_FOLDER"


def test_file_info_describes_files_and_folders(call):
    write("d/a.txt", "d/e/b.txt")
    os.utime("d/a.txt", (LAST_SPRING, LAST_SPRING))
    file, folder = call("file-info", path="d/a.txt", checksum=True), call("file-info", path="d")
    assert (file["type"], file["bytes"], file["modified"][:10]) == ("text/plain", 7, "2024-04-15")
    assert file["sha256"] == hashlib.sha256(b"d/a.txt").hexdigest()
    assert (folder["type"], folder["files"], folder["bytes"]) == ("folder", 2, 16)
    assert call("file-info", path="absent") == "UNREADABLE"


def test_search_filters_by_name_age_and_size(call):
    write("Budget.XLSX", "old/budget [1].txt", ".git/budget")
    os.utime("Budget.XLSX", (LAST_SPRING, LAST_SPRING))
    Path("dangling").symlink_to("absent")
    assert found(call("file-search", name="budget")) == ["Budget.XLSX", "old/budget [1].txt"]
    assert found(call("file-search", name="*.xlsx")) == ["Budget.XLSX"]
    assert (
        found(call("file-search", days=1))
        == found(call("file-search", min_kb=0.015))
        == ["old/budget [1].txt"]
    )
    assert call("file-search", limit=1)["truncated"]


def test_search_reads_text_in_any_usual_encoding(call):
    write("other.txt")
    for encoding in ("gbk", "utf-16", "utf-8"):
        Path(f"{encoding}.txt").write_text("周五之前把合同发给张经理。", encoding)
    assert found(call("file-search", contains="张经理")) == ["gbk.txt", "utf-16.txt", "utf-8.txt"]


def test_a_diff_shows_changed_lines_and_ignores_how_files_were_saved(call):
    Path("a.txt").write_bytes("café\n-- two\n".encode())
    Path("b.txt").write_bytes("café\r\n-- two\r\n".encode("utf-16"))
    Path("c.txt").write_bytes("café\nthree\nfour\n".encode())
    assert call("text-diff", old="a.txt", new="b.txt")["same"]
    result = call("text-diff", old="a.txt", new="c.txt")
    assert (result["same"], result["added"], result["removed"]) == (False, 2, 1)
    assert result["diff"].endswith("--- two\n+three\n+four")
    assert call("text-diff", old="a.txt", new="absent") == "UNREADABLE"
