import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skillsift.catalog.front_matter import split_document
from skillsift.errors import LimitError

words = st.text("abc合并", min_size=1, max_size=6)
marks = st.sampled_from([" ", ": ", " #", " --- ", ", ", " [", "] ", " '", '" ', " - ", " & ", " *", "："])
prose = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)), words, st.lists(st.tuples(marks, words))
)


@pytest.mark.parametrize(
    "description",
    [
        "Tidy logs. Triggers on: cleanup",
        "Write C # code for issue #42",
        "Split on --- markers",
        "[Beta] Tidy logs",
        "[TODO: fill in]",
        '"Quick" checks of logs',
        '"Quick" and "dirty"',
        "`grep` for logs",
        "*Bold* claims",
        "!important things",
        "#1 tool for logs",
        "Ends with a colon:",
    ],
)
def test_a_description_is_never_cut_short(description):
    document = split_document(f"---\nname: a\ndescription: {description}\ntags: [x, y]\n---\nBody")
    assert document.values == {"name": "a", "description": description, "tags": ["x", "y"]}
    assert document.body == "Body"


@given(prose)
def test_any_unquoted_line_of_prose_comes_through_whole(description):
    assert split_document(f"---\ndescription: {description}\n---\n").values == {"description": description}


@given(st.text())
def test_valid_yaml_needs_no_repair(description):
    head = yaml.safe_dump({"description": description, "name": "a"})
    assert split_document(f"---\n{head}---\nBody") == ({"description": description, "name": "a"}, "Body", [])


@given(st.text("-\n :#[]{}'\"&*!|>\ta\x00"))
def test_any_head_gives_json_values(head):
    values = split_document(f"---\ndescription:{head}\n---\n").values
    assert json.loads(json.dumps(values)) == values


def test_a_description_on_lines_of_its_own_is_not_cut_at_a_hash():
    values = split_document("---\ndescription:\n  Close ticket #42\n# a note\n---\n").values
    assert values == {"description": "Close ticket #42"}


def test_a_repair_names_the_line_in_the_file():
    (repair,) = split_document("---\nname: a\ndescription: on: cleanup\n---\n").repairs
    assert repair.startswith("line 3 ")


@pytest.mark.parametrize(
    "text",
    [
        "\n\n---\ndescription: Tidy logs\nmetadata:\n  tier: manual\n---\nBody",
        "<!-- licence -->\n--- \ndescription: Tidy\n  logs\nmetadata:\n  tier: manual\n---\t\nBody",
        "---\ndescription：Tidy logs\nmetadata:\n\ttier: manual\n---\nBody",
        "---\ndescription:Tidy logs\nmetadata:\n  tier: manual\n\nBody",
        "---\n\x1b[32mdescription: Tidy logs\x1b[0m\nmetadata:\n\xa0\xa0tier:\xa0manual\n---\nBody",
        "---\n  description: Tidy logs\n  metadata:\n    tier: manual\n...\nBody",
    ],
)
def test_front_matter_is_read_as_it_was_meant(text):
    assert split_document(text)[:2] == ({"description": "Tidy logs", "metadata": {"tier": "manual"}}, "Body")


def test_a_bad_value_under_metadata_spoils_no_other():
    values = split_document("---\nmetadata:\n  note: a: b\n  tags:\n    - @me\n    - x\n---\n").values
    assert values == {"metadata": {"note": "a: b", "tags": ["@me", "x"]}}


def test_invalid_yaml_is_repaired_only_up_to_a_limit():
    with pytest.raises(LimitError, match="5,000 lines"):
        split_document("---\n" + "a: b: c\n" * 5001 + "---\n")


def test_a_rule_at_the_top_is_not_front_matter():
    assert "Some prose" in split_document("---\nSome prose\n---\nMore").body
