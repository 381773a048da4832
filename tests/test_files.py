import codecs
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skillsift import files
from skillsift.errors import InputError, LimitError, StorageError
from skillsift.files import parse_json, parse_yaml, read_data, read_file, read_text, replacing

CHINESE = "name: pdf\ndescription: 合并和拆分 PDF 文档\n"
SAVED = [
    (CHINESE, "utf-8", b""),
    (CHINESE, "utf-8", codecs.BOM_UTF8),
    (CHINESE, "utf-16-le", codecs.BOM_UTF16_LE),
    (CHINESE, "utf-16-be", codecs.BOM_UTF16_BE),
    (CHINESE, "utf-32-le", codecs.BOM_UTF32_LE),
    (CHINESE, "gbk", b""),
    ("description: 合併與拆分文件，處理檔案\n", "big5", b""),
    ("description: Café résumé — “smart” quotes\n", "cp1252", b""),
]

json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(),
    lambda values: st.lists(values) | st.dictionaries(st.text("abc 中"), values),
    max_leaves=8,
)


@pytest.mark.parametrize(("text", "encoding", "bom"), SAVED)
def test_a_file_reads_alike_however_it_was_saved_and_can_be_saved_so_again(tmp_path, text, encoding, bom):
    raw = bom + text.replace("\n", "\r\n").encode(encoding)
    (path := tmp_path / "file").write_bytes(raw)
    assert read_text(path) == text
    saved = read_file(path)
    assert saved.encode(saved.text) == raw


@given(text=st.text(st.characters(exclude_characters="\0\r\ufeff", codec="utf-8")))
def test_any_utf8_is_read_as_utf8(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "any.txt").write_bytes(text.encode())
    assert read_text(path) == text


def test_an_ascii_file_can_be_saved_again_with_chinese_in_it(tmp_path):
    (path := tmp_path / "file").write_text("tags: [pdf]")
    assert read_file(path).encode("表格") == "表格".encode()


def test_a_binary_file_and_a_missing_one_are_named(tmp_path):
    (tmp_path / "binary").write_bytes(b"\x89PNG\0\0\0\r")
    with pytest.raises(InputError, match="binary: is not text"):
        read_text(tmp_path / "binary")
    with pytest.raises(InputError, match="missing: cannot be read"):
        read_text(tmp_path / "missing")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big").open("wb") as stream:
        stream.truncate(files.MAX_BYTES + 1)
    with pytest.raises(LimitError, match="larger than 256 MB"):
        read_text(tmp_path / "big")


def test_dates_and_versions_stay_as_written():
    values = parse_yaml("[2024-03-01, 1.10, 007, 1:30, no, 1.5, 3, true, ~, '3']")
    assert values == ["2024-03-01", "1.10", "007", "1:30", "no", 1.5, 3, True, None, "3"]


def test_anchors_and_merges_work():
    assert parse_yaml("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}")["b"] == {"x": 1, "y": 3}


def test_a_python_tag_builds_no_object():
    assert parse_yaml("!!python/object/apply:os.getcwd []") == []


@given(json_values)
def test_json_values_survive_both_formats(value):
    assert parse_yaml(yaml.safe_dump(value)) == value
    assert parse_json(json.dumps(value)) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "a: 1\nb: c: d\n"),
        ("a.yaml", "a: 1\na: 2\n"),
        ("a.yaml", "a: 1\nb: \x07\n"),
        ("a.yaml", "a: 1\n---\nb: 2\n"),
        ("a.yaml", "a: 1\nb: &x [*x]\n"),
        ("a.json", '{"a":\n}'),
        ("a.jsonl", "{}\n{\n"),
    ],
)
def test_an_error_names_the_file_and_the_line(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: line 2 "):
        read_data(tmp_path / name)


@pytest.mark.parametrize("parse", [parse_yaml, parse_json])
def test_nesting_is_limited(parse):
    assert parse("[" * 64 + "]" * 64)
    for depth in (65, 200_000):
        with pytest.raises(LimitError, match="64 levels"):
            parse("[" * depth + "]" * depth)


def test_aliases_can_neither_explode_nor_nest_without_end():
    wide = "a0: &a0 ha\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))
    deep = "a0: &a0 ha\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))
    for text in (wide, deep):
        with pytest.raises(LimitError):
            parse_yaml(text)


def test_json_holds_nothing_that_cannot_be_written_again():
    assert parse_json(r'["a\udc80", "\ud83d\ude00", NaN, 1e999]') == ["a?", "😀", "NaN", "1e999"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(StorageError, match="No space"), replacing(path) as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert [item.read_text() for item in tmp_path.iterdir()] == ["old"]


def test_a_write_keeps_the_link_and_the_mode(tmp_path):
    (target := tmp_path / "target").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    with replacing(link) as stream:
        stream.write(b"new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o600)
