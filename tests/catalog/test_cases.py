import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from skillsift import Case, Skill, load_cases
from skillsift.catalog.cases import (
    CasesError,
    cases_schema,
    cases_to_jsonl,
    cases_to_yaml,
    load_requests,
    own_cases,
    salvage_cases,
)

CASES = [
    Case(request="合并, 然后压缩", expect=("merge", "zip")),
    Case(request="thanks", kind="negative"),
    Case(request="buy a zip", kind="boundary", reject=("zip",)),
]
RECORDS = [
    {"request": "合并, 然后压缩", "expect": ["merge", "zip"]},
    {"request": "thanks", "expect": []},
    {"request": "buy a zip", "reject": "zip", "note": "clothing"},
]
TABLE = 'request,expect,reject\n"合并, 然后压缩",merge; zip,\nthanks,,\nbuy a zip,,zip\n'
TRIGGERS = [{"query": "read it", "should_trigger": True}, {"query": "print it", "should_trigger": False}]
OWN = [Case(request="read it", expect=("pdf",)), Case(request="print it", kind="negative", reject=("pdf",))]

texts = st.text(min_size=1).map(str.strip).filter(bool) | st.sampled_from(
    ["1.10", "null", "a #b", "tRue", "- a"]
)
any_cases = st.builds(
    Case, request=texts, kind=st.just("boundary"), reject=st.tuples(texts), history=st.lists(texts), id=texts
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", yaml.safe_dump(RECORDS)),
        ("a.json", {"$schema": "cases.schema.json", "cases": RECORDS}),
        ("a.jsonl", "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-16")),
        ("a.csv", TABLE.encode("gbk")),
        (
            "a.csv",
            "My cases;;\n\nQuery; Expected ;REJECT;\n"
            "合并, 然后压缩;merge|zip;;\n;;;\nthanks;none;;\nbuy a zip;;zip;",
        ),
        ("a.tsv", '请求\t期望\t排除\n合并, 然后压缩\t["merge", "zip"]\t\nthanks\t\t\nbuy a zip\t\tzip'),
    ],
    ids=range(6),
)
def test_every_format_gives_the_same_cases_with_their_kinds_inferred(write, name, content):
    assert load_cases(str(write(name, content))) == CASES


def test_cases_may_be_grouped_by_kind_and_a_vague_one_has_no_lists(write):
    path = write("a.yaml", "negative: [thanks]\nboundary:\n  - request: handle this file")
    assert load_cases(path) == [CASES[1], Case(request="handle this file", kind="boundary")]


def test_history_is_the_users_earlier_turns(write):
    turns = [{"role": "user", "content": "read page 2"}, {"role": "assistant", "content": "done"}, "and 3"]
    (case,) = load_cases(write("a.json", [{"request": "now 4", "expect": "pdf", "history": turns}]))
    assert case.history == ("read page 2", "and 3")


def test_a_request_is_not_cut_off_at_a_hash(write):
    path = write("a.yaml", "- request: close ticket #42\n  expect: a\n- request: hello # a note\n  expect: a")
    assert [case.request for case in load_cases(path)] == ["close ticket #42", "hello"]


@pytest.mark.parametrize(
    ("place", "content"),
    [
        ("cases.yaml", "- read it\n- {request: print it, kind: negative}"),
        ("cases.csv", "request,kind,expect\nread it,Positive,\nprint it,negative,"),
        ("evals/triggers.json", TRIGGERS),
    ],
)
def test_a_skills_own_cases_are_about_that_skill(write, write_skill, only, tmp_path, place, content):
    folder = write_skill("documents/pdf", "Reads PDFs").parent
    path = write(folder / place, content)
    write(folder / "evals/fixture.csv", "city,size\nOslo,1")
    for given_path in (path, folder, tmp_path / "skills", [path, folder]):
        assert load_cases(given_path) == OWN
    assert own_cases([only()]) == OWN
    assert load_cases(write("merged.yaml", cases_to_yaml(OWN))) == OWN


def test_skills_that_share_a_name_are_told_apart_by_id(write, write_skill, tmp_path):
    for group in "ab":
        write(write_skill(f"{group}/pdf", f"Reads {group}").with_name("cases.yaml"), "- read it")
    assert [case.expect for case in load_cases(tmp_path / "skills")] == [("skills:a/pdf",), ("skills:b/pdf",)]


def test_a_skill_creator_file_elsewhere_needs_its_skills_name(write):
    skills = [Skill(name=name, description="x") for name in ("pdf", "zip")]
    assert load_cases(write("pdf.json", TRIGGERS), skills) == OWN
    with pytest.raises(CasesError, match="belongs to no skill"):
        load_cases(write("triggers.json", TRIGGERS), skills)


def test_the_prompts_of_skill_creators_output_tests_are_positives(write):
    evals = {
        "skill_name": "pdf",
        "evals": [{"prompt": "read it", "expected_output": "x", "expectations": []}],
    }
    assert load_cases(write("evals.json", evals)) == OWN[:1]


def test_a_beir_folder_gives_its_judged_test_queries(write):
    write("set/queries.jsonl", '{"_id": "q1", "text": "rain?"}\n{"_id": "q2", "text": "unjudged"}')
    write("set/qrels/dev.tsv", "query-id\tcorpus-id\tscore\nq2\td1\t1\n")
    path = write("set/qrels/test.tsv", "query-id\tcorpus-id\tscore\nq1\td1\t2\nq1\td2\t0\nq1\td3\t1\n")
    assert load_cases(path.parent.parent) == [Case(request="rain?", expect=("d1", "d3"), id="q1")]


def test_a_folder_of_case_files_gives_them_all_and_leaves_a_catalogue_alone(write):
    write("set/a.json", RECORDS[:1])
    write("set/skills.json", [{"name": "zip", "description": "Packs"}])
    assert load_cases(write("set/b.json", RECORDS[1:]).parent) == CASES


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "- request: hi", "case 1 has no label"),
        ("a.yaml", "- {request: hi, expct: a, kind: boundary}", "Did you mean 'expect'"),
        ("a.yaml", "- {request: hi, kind: postive}", "Did you mean 'positive'"),
        ("a.yaml", "- {request: hi, kind: positive}", "expects no skill"),
        ("a.yaml", "- {request: hi, kind: negative, expect: a}", "negative but expects"),
        ("a.yaml", "- {request: hi, expect: a, reject: a}", "both expects and rejects"),
        ("a.yaml", "- {request: '', expect: a}", "empty request"),
        ("a.yaml", "- {expect: a}", "no request"),
        ("a.yaml", "- request: a\n  expect: b\n  request: c", "line 3 repeats"),
        ("a.yaml", "negative: [a]\npostive: [b]", "'postive' is not a kind"),
        ("a.yaml", "hello", "not a list"),
        ("a.jsonl", '{"request": "hi", "expect": "a"}\n{"requ', "line 2 is not valid JSON"),
        ("a.csv", "request,expect\nhi, there,a", "line 2 has a cell with no header"),
        ("a.csv", 'request,expect\n"hi,a\nho,b', "not valid CSV"),
        ("a.csv", "hi,a", "no 'request' column"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(write, name, text, message):
    with pytest.raises(CasesError, match=f"{name}: .*{message}"):
        load_cases(write(name, text))


def test_the_mistakes_of_all_files_come_together(write, tmp_path):
    with pytest.raises(CasesError, match="and 6 more") as caught:
        load_cases([tmp_path / "missing.yaml", write("a.json", [{"request": "hi"}] * 25)])
    assert len(caught.value.problems) == 26


def test_a_line_torn_at_any_byte_costs_that_line_alone(write):
    first, second, _ = (cases_to_jsonl([case]).encode() for case in CASES)
    for cut in range(1, len(first) - 1):
        for after, expected in ((b"", CASES[:1]), (b"\n" + second, CASES[:2])):
            cases, (problem,) = salvage_cases(write("feedback.jsonl", first + first[:cut] + after))
            assert (cases, problem.cause[:6]) == (expected, "line 2")


def test_a_kind_or_a_header_may_be_in_full_width_letters(write):
    path = write("a.csv", "request,ｋｉｎｄ\nthanks,Ｎｅｇａｔｉｖｅ")
    assert load_cases(path) == [Case(request="thanks", kind="negative")]


def test_a_column_named_like_a_field_that_is_there_is_no_slip(write):
    path = write("a.csv", "request_id,request,expect,expected_by\n7,read it,pdf,Monday")
    assert load_cases(path) == OWN[:1]


def test_a_cases_file_in_evals_is_never_taken_for_a_fixture(write, write_skill, only):
    write_skill("pdf", "Read PDFs.")
    write("skills/pdf/evals/cases.yaml", "- read it")
    write("skills/pdf/evals/words.yaml", "- a fixture")
    assert own_cases([only()]) == OWN[:1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", " 合并, zip \r\n\r\nclose #42".encode("utf-16")),
        ("a.YAML", "- 合并, zip\n- request: close #42\n  expect: x"),
        ("a.csv", 'Query,note\n"合并, zip",\nclose #42,x'),
        ("a.json", ["合并, zip", {"query": "close #42", "should_trigger": True}]),
        ("a.jsonl", '{"_id": 1, "text": "合并, zip"}\n{"input": "ticket.txt", "request": "close #42"}'),
    ],
    ids=range(5),
)
def test_requests_need_no_labels(write, name, content):
    assert load_requests(write(name, content)) == ["合并, zip", "close #42"]


def test_each_record_without_a_request_is_named(write):
    with pytest.raises(CasesError) as refusal:
        load_requests(write("a.jsonl", '{"request": "a"}\n{"id": 2}\n{"request": ["b", "c"]}\n{torn'))
    assert sorted(problem.cause[:6] for problem in refusal.value.problems) == ["line 2", "line 3", "line 4"]


def test_no_feedback_file_is_no_feedback(tmp_path):
    assert salvage_cases(tmp_path / "feedback.jsonl") == ([], [])


@given(cases=st.lists(any_cases, max_size=3))
def test_written_cases_load_as_they_were_and_fit_the_schema(tmp_path_factory, cases):
    for name, text in (("written.yaml", cases_to_yaml(cases)), ("written.jsonl", cases_to_jsonl(cases))):
        (path := tmp_path_factory.getbasetemp() / name).write_bytes(text.encode())
        assert load_cases(path) == cases
    Draft202012Validator(cases_schema()).validate(yaml.safe_load(cases_to_yaml(cases)))


def test_the_published_schema_is_current():
    published = Path(__file__).parents[2] / "docs/cases.schema.json"
    assert json.loads(published.read_text()) == cases_schema(), "Write cases_schema() to that file again."
