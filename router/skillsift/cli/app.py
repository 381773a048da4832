"""The table of commands, and how a failure reaches the user."""

import io
import logging
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from skillsift.cli.output import printable
from skillsift.errors import SkillsiftError

# A command is the function or App named `command` in the module of its name.
COMMANDS = {
    "route": "Pick the skills for a request.",
    "index": "Build or refresh the index.",
    "list": "List the skills.",
    "show": "Show one skill.",
    "eval": "Measure how well the router picks, on labelled requests.",
    "cases": "Draft a file of labelled requests.",
    "lint": "Find faults and conflicts in the skills.",
    "tune": "Suggest tags and weights that mend failing cases.",
    "feedback": "Record what a request needed, so that the router learns.",
    "replay": "Route logged requests again, and show what changed.",
    "run": "Run a skill.",
    "approve": "Approve the calls that wait for you.",
    "flow": "Run workflows as jobs that survive a crash.",
    "hook": "Point Claude Code, Codex or Gemini CLI to the skills for each prompt.",
    "serve": "Route over HTTP.",
    "mcp": "Serve the library over MCP.",
}

BAD_INPUT = 2  # 1 is for a check that ran and failed


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(f"{record.levelname.lower()}: {record.getMessage()}")


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.getLogger("skillsift").handlers = [handler]

    app = App(
        name="skillsift",
        help="Pick the few skills that an LLM agent needs for a request, or none.",
        default_parameter=Parameter(negative=(), show_default=False, consume_multiple=False),
        result_action="return_int_as_exit_code_else_zero",
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"skillsift.cli.{name}:command", name=name, help=summary, sort_key=place)
    try:
        status: int = app(list(arguments), exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:  # which has printed itself
        return BAD_INPUT
    except SkillsiftError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # as in `skillsift list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
