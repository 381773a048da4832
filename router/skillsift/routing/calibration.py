"""One library's adjustments to the built-in weights."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skillsift.errors import InputError, describe
from skillsift.files import read_data, replacing


class Calibration(BaseModel):
    """How much each kind of evidence counts in the ranking, where 1 is as built in, and when to abstain."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    keywords: float = Field(1.0, ge=0, le=100)
    vectors: float = Field(1.0, ge=0, le=100)
    threshold: float | None = Field(None, ge=0, le=1)  # the least confidence for a match; None is as built in

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(read_data(path)) if path.is_file() else cls()
        except ValidationError as error:
            raise InputError(
                describe(error), "Correct it, or delete the file and tune again.", path
            ) from None

    def save(self, path: Path) -> None:
        with replacing(path) as stream:
            stream.write(f"{self.model_dump_json(indent=2)}\n".encode())
