"""A labelled request."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["positive", "negative", "boundary"]


class Case(BaseModel):
    """A request, with the skills that it should and should not get."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    request: str
    kind: Kind = "positive"
    expect: tuple[str, ...] = ()
    reject: tuple[str, ...] = ()
    history: tuple[str, ...] = ()
    id: str = ""
