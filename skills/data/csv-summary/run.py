"""Statistics for each column of a CSV file."""

import csv
import io
import json
import math
import re
import statistics
import sys
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from unicodedata import normalize

from charset_normalizer import from_path

LARGEST = 50_000_000
MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null"}
TOTALS = {"total", "totals", "grand total", "合计", "总计"}
DECORATION = re.compile(r"[\s'’$€£¥%]")
NUMBER = re.compile(
    r"[+-]?(?=\.?\d)([1-9]\d{0,2}(,\d{3})+|0|[1-9]\d*)?(\.\d*)?([eE][+-]?\d\d?)?"
)  # 007 is a code
SWAP_MARKS = str.maketrans(".,", ",.")


def fail(code, message):
    print(json.dumps({"error": {"code": code, "message": message}}))
    sys.exit(1)


def read(path):
    if not Path(path).is_file() or Path(path).stat().st_size > LARGEST:
        fail("UNREADABLE", f"{path} is missing or over 50 MB. Check the path, or split the file.")
    text = str(from_path(path, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best() or "")
    if not text.strip():
        fail("UNREADABLE", f"{path} is empty or is not text. Save it as CSV in UTF-8.")
    return re.sub(r"\Asep=.\s|\A```\w*|```\s*\Z", "", text)  # Excel's hint, or a fence pasted from a chat


def split(text, separator):
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [[normalize("NFKC", cell).strip() for cell in row] for row in rows if "".join(row).strip()]


def usual_width(rows):
    """The commonest number of cells in a row, and how many rows have it."""
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(0, 0))


def separator_of(text):
    widths = {separator: usual_width(split(text[:50_000], separator)) for separator in "\t;|,"}
    regular = {separator: rows for separator, (width, rows) in widths.items() if width > 1}
    return max(regular, key=regular.get, default=",")


def table_in(rows, path):
    """The header, the records, and the titles and totals around them."""
    width, _ = usual_width(rows)
    full = (n for n, row in enumerate(rows) if len(row) >= width and (width == 1 or any(row[1:])))
    start = next(full, 0)
    end = len(rows) - (len(rows) > start + 1 and rows[-1][0].casefold().rstrip(":") in TOTALS)
    header, records = rows[start], rows[start + 1 : end]
    if all(NUMBER.fullmatch(cell) for cell in header):
        fail("UNREADABLE", f"{path} starts with numbers, {header}. Add a header that names each column.")
    for row in records:
        if any(row[len(header) :]):
            fail("UNREADABLE", f"{path}: {row} has more cells than the header. Quote cells with separators.")
    if is_second_header(records):
        return header, records[1:], rows[:start] + records[:1] + rows[end:]
    return header, records, rows[:start] + rows[end:]


def is_figure(cell):
    return any(as_number(cell, mark) is not None for mark in ".,")


def is_second_header(records):
    """Whether the first row is plainly units or names, and not a record such as `Ann,absent`."""
    if not records or any(map(is_figure, records[0])):
        return False
    words, labels = [], []  # its cells above columns of figures, and above the others
    for top, *cells in zip_longest(*records[:1000], fillvalue=""):
        values = [cell for cell in cells if cell.casefold() not in MISSING]
        (words if values and all(map(is_figure, values)) else labels).append(top)
    words = {word for word in words if word.casefold() not in MISSING}
    is_unlabelled = bool(labels) and not any(labels)
    return len(words) > 1 or any(is_unlabelled or word[0] in "([" for word in words)


def as_number(value, decimal):
    text = DECORATION.sub("", value).replace("−", "-")
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)  # an accountant's minus
    if decimal == ",":
        text = text.translate(SWAP_MARKS)
    return float(text.replace(",", "")) if NUMBER.fullmatch(text) else None


def summarise_labels(values, decimal):
    counts = Counter(values)
    summary = {"distinct": len(counts), "top": dict(counts.most_common(5))}
    odd = [value for value in values if as_number(value, decimal) is None]
    if 0 < len(odd) < len(values) / 2:  # say what kept a column of figures from being added up
        summary["not_numbers"] = odd[:5]
    return summary


def summarise_column(name, cells, marks):
    values = [cell for cell in cells if cell.casefold() not in MISSING]
    summary = {"name": name, "missing": len(cells) - len(values)}
    attempts = [tuple(as_number(value, mark) for value in values) for mark in marks]
    readings = {numbers for numbers in attempts if numbers and None not in numbers}
    if len(readings) > 1:
        doubt = next(value for value, one, other in zip(values, *attempts, strict=True) if one != other)
        fail("AMBIGUOUS_NUMBER", f'{doubt} in column {name} reads two ways. Set decimal to "." or ",".')
    if not readings:
        return summary | summarise_labels(values, marks[0])
    [numbers] = readings
    measures = {
        "min": min,
        "max": max,
        "mean": statistics.fmean,
        "median": statistics.median,
        "sum": math.fsum,
    }
    return summary | {key: float(f"{measure(numbers):.15g}") for key, measure in measures.items()}


def summarise(path, decimal=None):
    text = read(path)
    separator = separator_of(text)
    header, records, ignored = table_in(split(text, separator), path)
    # Between bare commas, a point is the decimal mark. Elsewhere it may group thousands.
    marks = decimal or ("." if separator == "," and not any("," in "".join(row) for row in records) else ".,")
    columns = [
        summarise_column(name, cells, marks)
        for name, *cells in zip_longest(header, *records, fillvalue="")
        if name or any(cells)
    ]
    return {"rows": len(records), "columns": columns, "ignored": ignored}


if __name__ == "__main__":
    csv.field_size_limit(LARGEST)
    print(json.dumps(summarise(**json.load(sys.stdin.buffer))))
