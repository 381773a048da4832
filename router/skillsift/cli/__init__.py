"""The command line. Each command is a small module, imported only when it is called."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:  # runs before every prompt, so it skips the argument parser
        from skillsift.cli.hook import hook

        sys.exit(hook(sys.argv[2:]))

    # What imports make is never garbage. Searching it, at the start and at the exit, takes a fifth of a run.
    gc.set_threshold(50_000)
    from skillsift.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
