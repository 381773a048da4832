from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", 0.3),
        ("2^70 + 1", 2**70 + 1),
        ("（356＋178）÷6", 89),
        ("sqrt(3² + 16) * -cos(pi)", 5),
        ("round(2.675, 2)", 2.68),
        ("1 / 0", "UNDEFINED"),
        ("(-8) ** 0.5", "UNDEFINED"),
        ("9 ** 9 ** 9", "TOO_LARGE"),
        ("10**999 * 10**999", "TOO_LARGE"),
        ("1e308 * 10", "TOO_LARGE"),
        ("round(5, -10**9)", "TOO_LARGE"),
        ("1,200 + 3", "BAD_EXPRESSION"),
        ("15% + 3", "BAD_EXPRESSION"),
    ],
)
def test_the_calculator_gives_a_right_value_or_says_why_not(call, expression, expected):
    assert call("calculator", expression=expression) == (
        expected if isinstance(expected, str) else {"value": expected}
    )


@pytest.mark.parametrize("expression", ["open('made', 'w')", "(1).__class__", "'a' * 3"])
def test_the_calculator_runs_no_code(call, expression):
    assert call("calculator", expression=expression) == "BAD_EXPRESSION"
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [(30, "mi", "km", 48.28032), (212, "°F", "C", 100), (0, "C", "K", 273.15), (3, "斤", "g", 1500)],
)
def test_units_convert(call, value, source, target, expected):
    assert call("unit-convert", value=value, source=source, target=target)["value"] == expected


def test_unknown_and_unlike_units_are_refused(call):
    assert call("unit-convert", value=1, source="usd", target="eur") == "UNKNOWN_UNIT"
    assert call("unit-convert", value=1, source="kg", target="m") == "INCOMPATIBLE"


def test_dates_are_counted_forwards_and_back(call):
    forwards = call("date-calc", start="2024年2月23日", end="2024/3/4")
    assert forwards == {"date": "2024-03-04", "weekday": "Monday", "days": 10, "workdays": 6}
    back = call("date-calc", start="2024-03-04", days=-2)
    assert back == {"date": "2024-03-02", "weekday": "Saturday", "days": -2, "workdays": 0}


@pytest.mark.parametrize("arguments", [{"end": "01/02/2024"}, {"end": "2023-02-29"}, {"days": 10**7}])
def test_ambiguous_and_impossible_dates_are_refused(call, arguments):
    assert call("date-calc", **arguments) == "BAD_DATE"
