from typing import Annotated, Literal

import pytest
from pydantic import Field

from skillsift import skill
from skillsift.errors import InputError


def test_the_signature_and_docstring_give_the_skill():
    @skill
    def convert(
        amount: Annotated[float, Field(description="How much")],
        unit: Literal["km", "mi"] = "km",
        schema=None,
    ):
        """Convert a
        distance.

        Args:
            unit: The unit wanted
        """
        return amount * 2

    assert (convert.name, convert.description, convert.function(2)) == ("convert", "Convert a distance.", 4)
    assert convert.input_schema == {
        "type": "object",
        "required": ["amount"],
        "properties": {
            "amount": {"type": "number", "description": "How much"},
            "unit": {
                "type": "string",
                "enum": ["km", "mi"],
                "default": "km",
                "description": "The unit wanted",
            },
            "schema": {"default": None},
        },
    }


def test_fields_override_what_the_function_says():
    @skill(name="ping", description="Pings", tags=["net"], pure=True)
    async def anything(**options): ...

    assert (anything.name, anything.tags, anything.pure) == ("ping", ("net",), True)
    assert anything.input_schema["additionalProperties"] is True


def takes_a_type(kind: range):
    """Has no JSON type."""


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: skill(lambda: None), "no description"),
        (lambda: skill(lambda x, /: None, description="x"), "by name"),
        (lambda: skill(lambda: None, description="x", tagz=[]), "tagz"),
        (lambda: skill(takes_a_type), "gives no schema"),
        (lambda: skill("name"), "not a function"),
    ],
)
def test_a_mistake_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
