import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def shown(notebook):
    return json.dumps([cell.outputs for cell in code_cells(notebook)], ensure_ascii=False)


@each_notebook
def test_a_notebook_uses_the_public_api_and_is_saved_with_its_outputs(path):
    notebook = nbformat.read(path, 4)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    modules = set(re.findall(r"(?:from|import) (skillsift\S*)", code))
    assert modules <= {"skillsift", "skillsift.evaluation", "skillsift.tuning"}
    assert not re.search(r"\._", code)
    assert all(cell.execution_count for cell in code_cells(notebook))
    assert not re.search(r"(?<![\w.<])/(?:home|Users|root|tmp|var|work)/", shown(notebook))


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_shows_chinese_and_leaves_the_library_alone(path, tmp_path):
    for name in ("skills", "eval/cases", "notebooks"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "skillsift.yaml", tmp_path)

    def files():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    before = files()
    resources = {"metadata": {"path": tmp_path / "notebooks"}}
    notebook = NotebookClient(nbformat.read(path, 4), timeout=600, resources=resources).execute()
    assert re.search(r"<(?:td|text)\b[^<]*[一-鿿]", shown(notebook))
    assert str(tmp_path) not in shown(notebook)
    assert files() == before
