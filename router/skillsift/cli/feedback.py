"""skillsift feedback"""

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_text, shorten
from skillsift.errors import InputError
from skillsift.tuning.feedback import record_feedback


def command(
    text: str,
    /,
    *,
    expect: tuple[str, ...] = (),
    reject: tuple[str, ...] = (),
    none: bool = False,
    history: tuple[str, ...] = (),
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Record what a request needed. Every router of this project learns from it.

    Args:
        text: The request.
        expect: A skill that it needed. Repeatable.
        reject: A skill that it must not get. Repeatable.
        none: It needs no skill at all.
        history: An earlier request of the conversation. Repeatable, oldest first.
    """
    if none == bool(expect or reject):
        raise InputError("Say what the request needed", "Give --expect or --reject, or else --none alone.")
    router = library.router(keywords_only=True)
    case = record_feedback(router, text, expect=expect, reject=reject, history=history)
    if json:
        print_json({"file": str(router.settings.feedback), "case": case.model_dump(exclude={"id"})})
        return
    needs = [f"needs {name}" for name in case.expect] + [f"does not need {name}" for name in case.reject]
    verdict = ", ".join(needs) or "needs no skill"
    print_text(f'Recorded in {router.settings.feedback}: "{shorten(case.request)}" {verdict}.')
