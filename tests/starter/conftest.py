import json
import os
import subprocess
import sys

import pytest
from fpdf import FPDF

CALL_MAIN = """
import json, runpy, sys
try:
    print(json.dumps(runpy.run_path(sys.argv[1])["execute"](**json.load(sys.stdin)), allow_nan=False))
except Exception as error:
    print(json.dumps({"error": {"code": error.code, "message": str(error)}}))
    sys.exit(1)
"""
RUNNERS = {
    "run.py": [sys.executable],
    "run.js": ["node"],
    "main.py": [sys.executable, "-c", CALL_MAIN],
    "scripts/compare.py": [sys.executable],
}


@pytest.fixture
def call(starter_folder, tmp_path, monkeypatch):
    """Run a starter skill as a plain subprocess in tmp_path. Gives its result, or the code of its error."""
    monkeypatch.chdir(tmp_path)

    def call(skill, /, **arguments):
        [folder] = starter_folder.glob(f"*/{skill}")
        [entry] = [entry for entry in RUNNERS if (folder / entry).exists()]
        done = subprocess.run(
            [*RUNNERS[entry], folder / entry],
            input=json.dumps(arguments),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert done.returncode == int("error" in result)
        if "error" not in result:
            return result
        documented = "".join(
            path.read_text("utf-8") for path in [*folder.glob("*.md"), *folder.glob("*.json")]
        )
        assert result["error"]["code"] in documented
        assert result["error"]["message"]
        return result["error"]["code"]

    return call


@pytest.fixture
def sample_pdf(starter_folder):
    return os.fspath(starter_folder / "documents/pdf-tables/assets/sample.pdf")


@pytest.fixture
def write_pdf(tmp_path):
    """Write a PDF with a page for each text, or for each list of rows, as a table with no ruled lines."""

    def write(name, *pages):
        pdf = FPDF()
        pdf.set_font("Helvetica", size=11)
        for page in pages:
            pdf.add_page()
            if isinstance(page, str):
                pdf.multi_cell(0, text=page)
            else:
                with pdf.table(page, borders_layout="NONE"):
                    pass
        pdf.output(tmp_path / name)

    return write
