"""Which skills a caller may get."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np

from skillsift.index.library import Library
from skillsift.index.rows import Mask, Rows


@dataclass(frozen=True, init=False)
class Access:
    """What one caller may get. Skills are given by name, by id, or by a pattern such as `pdf-*`."""

    allow: frozenset[str] | None  # None allows every skill. Nothing overrides this list
    enable: frozenset[str]  # manual or deprecated skills that may be chosen without being invoked
    categories: frozenset[str] | None
    beta: bool

    def __init__(
        self,
        allow: Iterable[str] | None = None,
        enable: Iterable[str] = (),
        categories: Iterable[str] | None = None,
        beta: bool = False,
    ) -> None:
        vars(self).update(
            allow=None if allow is None else _names(allow),
            enable=_names(enable),
            categories=None if categories is None else _names(categories),
            beta=beta,
        )


def _names(given: Iterable[str]) -> frozenset[str]:
    return frozenset([given] if isinstance(given, str) else given)


class Eligibility:
    """An `Access`, worked out for each row of one library."""

    def __init__(self, library: Library, access: Access) -> None:
        records = self._records = library.records
        self.allowed = (
            np.ones(len(records), dtype=bool) if access.allow is None else _named(library, access.allow)
        )
        self.visible = self.allowed & _mask(access.beta or record.status != "beta" for record in records)
        if access.categories is not None:
            wanted = {category.casefold() for category in access.categories}
            self.visible &= _mask(record.category.casefold() in wanted for record in records)
        locked = _mask(record.tier == "manual" or record.status == "deprecated" for record in records)
        unlocked = self.visible & (~locked | _named(library, access.enable))
        always = _mask(record.tier == "always" for record in records)

        self.always: list[int] = (unlocked & always).nonzero()[0].tolist()
        self.invocable = self.visible & ~(unlocked & always)
        self.eligible = unlocked & ~always
        self.rows: Rows = self.eligible.nonzero()[0]
        self.filter = None if len(self.rows) == len(records) else self.eligible

    @cached_property
    def listing(self) -> tuple[int, int]:
        """How many skills a prompt would list without a router, and the tokens of their text."""
        listed = [*self.rows.tolist(), *self.always]
        return len(listed), sum(self._records[row].tokens for row in listed)

    def refusal(self, row: int) -> str:
        """Why an allowed skill is not eligible."""
        record = self._records[row]
        if row in self.always:
            return "it is in every prompt, apart from the matches"
        if not self.visible[row]:
            return "it is in beta" if record.status == "beta" else "its category was not asked for"
        kind = "manual" if record.tier == "manual" else "deprecated"
        return f"it is {kind}: invoke it as /{record.name}, or enable it"


def _mask(flags: Iterable[bool]) -> Mask:
    return np.fromiter(flags, dtype=bool)


def _named(library: Library, names: frozenset[str]) -> Mask:
    named = np.zeros(len(library), dtype=bool)
    for name in names:
        named[library.rows(name)] = True
        if "*" in name or "?" in name:
            by_id = ":" in name  # else `s*` would match every id that begins with "skills:"
            named |= _mask(
                fnmatchcase(each.name, name) or (by_id and fnmatchcase(each.id, name))
                for each in library.records
            )
    return named
