"""Arithmetic by walking a syntax tree, so that nothing but the listed operations can run."""

import ast
import math
import operator
import re
import unicodedata

MOST_DIGITS = 1000
LONGEST_EXPRESSION = 500


class SkillError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def power(base, exponent):
    if base and exponent * math.log10(abs(base)) > MOST_DIGITS:
        raise OverflowError
    return base**exponent


def round_half_up(number, places=0):
    """Round as people do: the built-in takes 2.5 to 2 and 2.675 to 2.67."""
    if abs(places) > MOST_DIGITS:
        raise OverflowError
    return round(number if isinstance(number, int) and places >= 0 else number * (1 + 1e-15), places)


OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
FROM_MATH = ("sqrt", "log", "log2", "log10", "exp", "sin", "cos", "tan", "radians", "floor", "ceil")
FUNCTIONS = {name: getattr(math, name) for name in FROM_MATH}
FUNCTIONS |= {"abs": abs, "round": round_half_up, "min": min, "max": max}
CONSTANTS = {"pi": math.pi, "e": math.e}
SYMBOLS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-", "π": "pi", "²": "**2", "³": "**3"})


def value_of(node):
    match node:
        case ast.Constant(number) if type(number) in (int, float):
            value = number
        case ast.Name(name) if name in CONSTANTS:
            value = CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
            value = OPERATORS[type(sign)](value_of(operand))
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            value = OPERATORS[type(sign)](value_of(left), value_of(right))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            value = FUNCTIONS[name](*map(value_of, arguments))
        case _:
            raise SyntaxError(f"{ast.unparse(node)} is not allowed")
    if isinstance(value, complex):
        raise ValueError("it is not a real number")
    if abs(value) >= 10**MOST_DIGITS:
        raise OverflowError
    return value


def execute(expression):
    text = unicodedata.normalize("NFKC", expression.translate(SYMBOLS)).lower().strip()
    if len(expression) > LONGEST_EXPRESSION:
        raise SkillError("BAD_EXPRESSION", f"An expression may have {LONGEST_EXPRESSION} characters.")
    if re.search(r"%[+-]|% *[+-] ", text):  # "15% + 3" would be read as a remainder
        raise SkillError("BAD_EXPRESSION", "% gives the remainder. Write 15% as 15 / 100.")
    try:
        value = value_of(ast.parse(text, mode="eval").body)
    except (SyntaxError, TypeError, RecursionError) as error:
        raise SkillError(
            "BAD_EXPRESSION", f"{error}. Write plain arithmetic, such as 1200 * 1.05^3."
        ) from error
    except OverflowError as error:
        raise SkillError("TOO_LARGE", "The result, or a step on the way to it, is too large.") from error
    except (ZeroDivisionError, ValueError) as error:
        raise SkillError("UNDEFINED", f"{expression} has no value: {error}.") from error
    return {"value": value if isinstance(value, int) else float(f"{value:.15g}")}
