import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift.serving.hook.json_edits import appended, parse, without

text = st.text('a "\\/*{}[],:\n文', max_size=6)
values = st.recursive(
    text | st.none() | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=6,
)
layouts = st.sampled_from([None, 2, 4, "\t"])


@given(st.dictionaries(text, values, max_size=3), st.lists(values, max_size=2), layouts)
def test_what_is_appended_and_removed_again_leaves_the_text_as_it_was(others, items, indent):
    before = json.dumps(others | ({"hooks": {"Event": items}} if items else {}), indent=indent)
    after = appended(before, ("hooks", "Event"), {"new": 1})
    assert json.loads(after) == others | {"hooks": {"Event": [*items, {"new": 1}]}}
    assert without(after, ("hooks", "Event", len(items))) == before


@given(st.lists(values, min_size=2, max_size=4), st.integers(0, 3), layouts)
def test_any_item_can_be_removed(items, place, indent):
    place %= len(items)
    after = without(json.dumps({"list": items}, indent=indent), ("list", place))
    assert json.loads(after) == {"list": items[:place] + items[place + 1 :]}


@pytest.mark.parametrize(
    "before",
    [
        '// top {\r\n{\r\n\t"url": "http://a/*b", /* why, */\r\n\t"n": 1.10 // last\r\n}\r\n',
        "{\n  // nothing yet\n}\n",
        '{"hooks": {"Event": [ // none\n]}}',
    ],
)
def test_comments_and_line_ends_stay(before):
    after = appended(before, ("hooks", "Event"), 7)
    assert parse(after, "")["hooks"] == {"Event": [7]}
    assert ("\n" in after.replace("\r\n", "")) == ("\r" not in before)
    assert without(after, ("hooks", "Event", 0)) == before
