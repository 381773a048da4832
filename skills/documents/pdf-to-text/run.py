"""The text of a PDF, page by page."""

import json
import sys

import pypdfium2 as pdfium


def fail(code, message):
    print(json.dumps({"error": {"code": code, "message": message}}))
    sys.exit(1)


def extract(path, pages=()):
    try:
        pdf = pdfium.PdfDocument(path)
    except (OSError, pdfium.PdfiumError) as error:
        fail("UNREADABLE", f"{path} cannot be opened as a PDF ({error!r}). Check the path, or unlock it.")
    if any(not 1 <= number <= len(pdf) for number in pages):
        fail("NO_SUCH_PAGE", f"{path} has pages 1 to {len(pdf)}.")
    texts = {
        number: pdf[number - 1].get_textpage().get_text_bounded().replace("\r\n", "\n").strip()
        for number in pages or range(1, len(pdf) + 1)
    }
    if not any(texts.values()):
        fail("NO_TEXT", f"{path} has no text on these pages. If it is a scan, put it through OCR first.")
    return {
        "pages": [{"page": number, "text": text} for number, text in texts.items() if text],
        "pages_without_text": [number for number, text in texts.items() if not text],
    }


if __name__ == "__main__":
    print(json.dumps(extract(**json.load(sys.stdin.buffer))))
