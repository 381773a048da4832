from pathlib import Path

import pypdfium2 as pdfium
import pytest

SALES = [
    ["Region", "Orders", "Revenue"],
    ["North", "128", "15,360.00"],
    ["South", "94", "11,280.50"],
    ["East Coast", "203", "24,972.25"],
    ["West", "67", "8,040.00"],
]


def scan(source, target):
    pdfium.PdfDocument(source)[0].render(scale=200 / 72, grayscale=True).to_pil().save(target, resolution=200)


def texts(result):
    return [page["text"] for page in result["pages"]]


def test_text_comes_page_by_page_and_blank_pages_are_named(call, write_pdf):
    write_pdf("a.pdf", "First\nline two", "", "Third")
    result = call("pdf-to-text", path="a.pdf")
    assert (texts(result), result["pages_without_text"]) == (["First\nline two", "Third"], [2])
    assert call("pdf-to-text", path="a.pdf", pages=[3])["pages"] == [{"page": 3, "text": "Third"}]


def test_a_scan_has_no_text_to_give(call, sample_pdf):
    scan(sample_pdf, "scan.pdf")
    assert call("pdf-to-text", path="scan.pdf") == "NO_TEXT"


@pytest.mark.parametrize("skill", ["pdf-to-text", "pdf-tables"])
def test_a_bad_file_or_page_is_named(call, sample_pdf, skill):
    Path("fake.pdf").write_text("not a PDF")
    assert call(skill, path="fake.pdf") == call(skill, path="absent.pdf") == "UNREADABLE"
    assert call(skill, path=sample_pdf, pages=[2]) == "NO_SUCH_PAGE"


def test_a_ruled_table_comes_as_rows(call, sample_pdf):
    assert call("pdf-tables", path=sample_pdf) == {"tables": [{"page": 1, "scanned": False, "rows": SALES}]}


def test_a_table_without_rules_is_found_and_prose_is_not_one(call, write_pdf):
    rows = [*SALES, ["Online", "", "310.00"]]
    write_pdf("a.pdf", "Sales rose in every region. Costs did not. " * 20, rows)
    assert call("pdf-tables", path="a.pdf") == {"tables": [{"page": 2, "scanned": False, "rows": rows}]}
    assert call("pdf-tables", path="a.pdf", pages=[1]) == "NO_TABLE"


@pytest.mark.slow
def test_a_scanned_table_is_recognised(call, sample_pdf):
    scan(sample_pdf, "scan.pdf")
    assert call("pdf-tables", path="scan.pdf") == {"tables": [{"page": 1, "scanned": True, "rows": SALES}]}


@pytest.mark.slow
def test_a_scan_without_tesseract_is_an_error(call, sample_pdf, monkeypatch, tmp_path):
    scan(sample_pdf, "scan.pdf")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert call("pdf-tables", path="scan.pdf") == "OCR_FAILED"


def test_pdfs_are_merged_and_split(call, write_pdf):
    write_pdf("a.pdf", "One", "Two")
    write_pdf("乙.pdf", "Three")
    assert call("pdf-merge", paths=["a.pdf", "乙.pdf"], output="all.pdf")["pages"] == 3
    call("pdf-merge", paths=["all.pdf"], pages=[3, 1], output="some.pdf")
    assert texts(call("pdf-to-text", path="some.pdf")) == ["Three", "One"]


def test_a_failed_merge_changes_no_file(call, write_pdf):
    write_pdf("a.pdf", "One")
    before = Path("a.pdf").read_bytes()
    assert call("pdf-merge", paths=["a.pdf", "a.pdf"], output="a.pdf") == "EXISTS"
    assert call("pdf-merge", paths=["a.pdf"], pages=[2], output="b.pdf") == "NO_SUCH_PAGE"
    assert call("pdf-merge", paths=["a.pdf", "absent.pdf"], output="b.pdf") == "UNREADABLE"
    assert [path.read_bytes() for path in Path().iterdir()] == [before]
