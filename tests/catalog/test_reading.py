import json
import lzma

import pytest
from jsonschema import Draft202012Validator

from skillsift.catalog.reading import read


def test_the_starter_library_loads_without_a_problem_or_a_repair(starter_folder, load):
    skills, problems = load(starter_folder)
    assert len(skills) >= 15
    assert (problems, [skill.id for skill in skills if skill.repairs]) == ([], [])


def test_a_skill_deleted_after_the_scan_is_a_problem(write_skill, find):
    path = write_skill("pdf", "Reads PDFs")
    (entry,), _ = find()
    path.unlink()
    skills, (problem,) = read(entry)
    assert (skills, problem.file) == ([], str(path))


@pytest.mark.slow
def test_the_schemas_of_real_catalogues_come_out_valid(shared, load):
    skills, problems = load(*sorted(shared.glob("benchmarks/*/skills.jsonl")))
    assert skills and not problems
    for skill in skills:
        Draft202012Validator.check_schema(skill.input_schema or {})


@pytest.mark.slow
def test_real_skill_files_load(shared, write, load):
    with lzma.open(shared / "corpus/skills.jsonl.xz") as lines:
        for file in map(json.loads, lines):
            write(f"skills/{file['repo']}/{file['path']}", file["text"])
    skills, problems = load()
    assert len({skill.id for skill in skills}) >= 7260
    assert problems == []
