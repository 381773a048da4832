"""The tables of a PDF: by their ruled lines where they have them, else by how their words line up."""

import csv
import io
import json
import os
import subprocess
import sys
from itertools import groupby

import pdfplumber
from pdfplumber.utils import cluster_objects
from pdfplumber.utils.exceptions import PdfminerException
from PIL import ImageChops, ImageFilter

SCAN_DPI = 300


def fail(code, message):
    print(json.dumps({"error": {"code": code, "message": message}}))
    sys.exit(1)


def without_rules(image):
    """Whiten long straight strokes, which recognition would take for letters."""
    for radius in ((60, 0), (0, 30)):
        rules = image.filter(ImageFilter.BoxBlur(radius)).point(lambda grey: 255 if grey < 40 else 0)
        spread = rules.filter(ImageFilter.BoxBlur([length + 3 for length in radius]))
        image = ImageChops.lighter(image, spread.point(lambda grey: 255 if grey else 0))
    return image


def recognise(page, language):
    """The words of a scanned page, in the shape that pdfplumber gives them."""
    picture = io.BytesIO()
    without_rules(page.to_image(SCAN_DPI).original.convert("L")).save(picture, "PPM")
    command = ["tesseract", "stdin", "stdout", "-l", language, "--dpi", str(SCAN_DPI), "--psm", "6", "tsv"]
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads spin, and crawl on a busy machine
    try:
        done = subprocess.run(
            command, input=picture.getvalue(), capture_output=True, check=True, env=one_thread
        )
    except OSError, subprocess.CalledProcessError:
        fail("OCR_FAILED", f"Page {page.page_number} is a scan. Install tesseract and its {language} data.")
    words = []
    for box in csv.DictReader(io.StringIO(done.stdout.decode()), delimiter="\t", quoting=csv.QUOTE_NONE):
        left, top, width, height = (int(box[key]) for key in ("left", "top", "width", "height"))
        if box["level"] == "4":  # a line, whose words follow; its box is steadier than theirs
            line = {"top": top, "height": height}
        elif box["text"].strip():
            words.append({"text": box["text"], "x0": left, "x1": left + width, **line})
    return words


def join_near(boxes, gap):
    """From left to right, join the boxes that are less than `gap` apart."""
    joined = []
    for box in sorted(boxes, key=lambda box: box["x0"]):
        if joined and box["x0"] - joined[-1]["x1"] < gap:
            joined[-1]["x1"] = max(joined[-1]["x1"], box["x1"])
            joined[-1]["text"] += " " + box["text"]
        else:
            joined.append(dict(box))
    return joined


def text_under(column, line):
    return " ".join(cell["text"] for cell in line if column["x0"] <= cell["x0"] <= column["x1"])


def aligned_tables(words):
    """Each run of lines that wide gaps split into the same columns."""
    lines = [join_near(line, gap=line[0]["height"]) for line in cluster_objects(words, "top", tolerance=3)]
    for _, run in groupby(lines, key=lambda line: len(line) > 1):
        block = list(run)
        columns = join_near([cell for line in block for cell in line], gap=0)
        if len(block) > 1 and len(block[0]) > 1 and len(columns) > 1:
            yield [[text_under(column, line) for column in columns] for line in block]


def tables_on(page, language):
    scanned = bool(page.images) and not page.chars
    ruled = [rows for rows in page.extract_tables() if len(rows) > 1 and len(rows[0]) > 1 and not scanned]
    for rows in ruled or aligned_tables(recognise(page, language) if scanned else page.extract_words()):
        cells = [[" ".join((cell or "").split()) for cell in row] for row in rows]
        yield {"page": page.page_number, "scanned": scanned, "rows": cells}


def extract(path, pages=(), language="eng"):
    try:
        with pdfplumber.open(path) as pdf:
            if any(not 1 <= number <= len(pdf.pages) for number in pages):
                fail("NO_SUCH_PAGE", f"{path} has pages 1 to {len(pdf.pages)}.")
            chosen = [pdf.pages[number - 1] for number in pages] or pdf.pages
            tables = [table for page in chosen for table in tables_on(page, language)]
    except (OSError, PdfminerException) as error:
        fail("UNREADABLE", f"{path} cannot be opened as a PDF ({error!r}). Check the path, or unlock it.")
    if not tables:
        fail("NO_TABLE", f"No table was found on these pages of {path}. For running text, use pdf-to-text.")
    return {"tables": tables}


if __name__ == "__main__":
    print(json.dumps(extract(**json.load(sys.stdin.buffer))))
