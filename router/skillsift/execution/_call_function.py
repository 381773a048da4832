"""The program that calls `main.py:execute` in a child. It may run where skillsift is not installed."""

import json
import os
import sys
from types import CoroutineType, GeneratorType, ModuleType


def call(file: str, function: str) -> object:
    folder, name = os.path.split(file)
    sys.path.insert(0, folder)
    module = sys.modules[name.removesuffix(".py")] = ModuleType(name.removesuffix(".py"))
    module.__file__ = file
    with open(file, "rb") as source:  # noqa: PTH123 (importing pathlib or importlib would slow every call)
        exec(compile(source.read(), file, "exec"), vars(module))
    result = getattr(module, function)(**json.load(sys.stdin))
    if isinstance(result, CoroutineType):
        import asyncio

        return asyncio.run(result)
    return result


def jsonable(value: object) -> object:
    """Models, dataclasses, arrays, sets and dates as data; anything else as its text."""
    for method in ("model_dump", "tolist", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    return list(value) if isinstance(value, set | frozenset | GeneratorType) else str(value)


def failure(error: BaseException) -> dict[str, str]:
    code = getattr(error, "code", None)
    if isinstance(code, str | int) and not isinstance(error, SystemExit):
        return {"code": str(code), "message": str(error)}
    return {"message": f"{type(error).__name__}: {error}"}


def main() -> int:
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)  # what the skill prints is not its result
        try:
            answer.write(json.dumps(call(*sys.argv[1:]), default=jsonable))
        except Exception as error:
            if "code" not in failure(error):
                sys.excepthook(type(error), error, error.__traceback__)
            json.dump({"error": failure(error)}, answer)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
