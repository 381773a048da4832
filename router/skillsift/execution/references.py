"""`$step.field` references in a workflow's values and conditions."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, TemplateError, nodes
from jinja2.environment import TemplateExpression
from jinja2.sandbox import ImmutableSandboxedEnvironment

from skillsift.catalog.fields import NO
from skillsift.errors import did_you_mean
from skillsift.execution.result import CallError, texts_in, to_json

NAME = r"[^\W\d]\w*(?:-\w+)*"

_REFERENCE = re.compile(
    rf"\$\$|\$\{{(?P<braced>[^{{}}]+?)(?P<lenient>\?)?\}}|\$(?P<bare>{NAME}(?:\.\w+(?:-\w+)*|\[-?\d+\])*)"
)
_QUOTED_OR_REFERENCE = re.compile(rf"""(?P<quoted>"[^"]*"|'[^']*')|{_REFERENCE.pattern}""")
_EXPRESSIONS = ImmutableSandboxedEnvironment(undefined=StrictUndefined, optimized=False)
_EXPRESSIONS.globals.clear()


class Reference(NamedTuple):
    path: tuple[str, ...]  # a step's name, "inputs" or "previous", then fields and positions
    lenient: bool  # reads as null where there is no such value

    def __str__(self) -> str:
        return "$" + ".".join(self.path)

    def read(self, scope: Mapping[str, Any]) -> Any:
        """A step without a result reads as null, whatever follows its name."""
        depth = 2 if self.path[0] == "previous" else 1
        value: Any = scope
        for at, key in enumerate(self.path):
            try:
                value = value[int(key)] if isinstance(value, list) else value[key]
            except LookupError, TypeError, ValueError:
                if self.lenient or at < depth:
                    return None
                hint = did_you_mean(key, value) if isinstance(value, dict) else ""
                remedy = hint or f"Write ${{{str(self)[1:]}?}} if it may be absent."
                raise CallError(
                    "bad_reference", f"{self} does not exist: there is no {key!r}", remedy
                ) from None
        return value


def references(value: Any) -> Iterator[Reference]:
    matches = (match for text in texts_in(value) for match in _REFERENCE.finditer(text))
    return (_reference(match) for match in matches if match[0] != "$$")


def resolved(value: Any, scope: Mapping[str, Any]) -> Any:
    """A text that is one reference becomes that value. What is put in is never searched again."""
    if isinstance(value, list):
        return [resolved(item, scope) for item in value]
    if isinstance(value, dict):
        return {key: resolved(item, scope) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if value != "$$" and (whole := _REFERENCE.fullmatch(value)):
        return _reference(whole).read(scope)

    def text(match: re.Match[str]) -> str:
        found = "$" if match[0] == "$$" else _reference(match).read(scope)
        return found if isinstance(found, str) else "" if found is None else to_json(found)

    return _REFERENCE.sub(text, value)


class _No(str):
    """A word such as "false", as a command line or YAML gives it. To Python, any text is true."""

    def __bool__(self) -> bool:
        return False


class Condition(NamedTuple):
    """A Jinja expression over references, such as `$review.score < 8 and $inputs.strict`."""

    text: str
    references: list[Reference]
    expression: TemplateExpression

    def holds(self, scope: Mapping[str, Any]) -> bool:
        def read(at: int) -> Any:
            value = self.references[at].read(scope)
            return _No(value) if isinstance(value, str) and value.lower() in NO else value

        try:
            return bool(self.expression(null=None, _read=read))
        except CallError:
            raise
        except Exception as error:  # Jinja's filters raise whatever Python does
            cause = f"the condition {self.text!r} cannot be decided ({error})"
            raise CallError("bad_reference", cause, "Check the types of the values in it.") from None


@lru_cache(maxsize=256)
def condition(text: str) -> Condition:
    """Raises ValueError where the text is no condition."""
    found: list[Reference] = []

    def lookup(match: re.Match[str]) -> str:
        if match["quoted"] and any(references(match[0])):
            raise ValueError(f"the reference in {match[0]} would stay text; remove its quotes")
        if match["quoted"] or match[0] == "$$":
            return match[0].replace("$$", "$")
        found.append(_reference(match))
        return f"_read({len(found) - 1})"

    source = _QUOTED_OR_REFERENCE.sub(lookup, text)
    try:
        expression = _EXPRESSIONS.compile_expression(source, undefined_to_none=False)
        names = _EXPRESSIONS.parse(f"{{{{ {source} }}}}").find_all(nodes.Name)
    except (TemplateError, RecursionError, SyntaxError) as error:
        raise ValueError(f"{text!r} is not a condition ({error})") from None
    if words := {name.name for name in names} - {"_read", "null"}:
        raise ValueError(
            f"{min(words)!r} in {text!r} needs a $ if it is a reference, or quotes if it is text"
        )
    return Condition(text, found, expression)


def _reference(match: re.Match[str]) -> Reference:
    path = re.findall(r"[^.\[\]]+", (match["braced"] or match["bare"]).strip())
    return Reference(tuple(path) or ("",), bool(match["lenient"]))
