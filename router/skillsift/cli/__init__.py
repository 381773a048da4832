"""The command line. Each command is a small module, imported only when it is called."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:  # runs before every prompt, so it skips the argument parser
        from skillsift.cli.hook import hook

        sys.exit(hook(sys.argv[2:]))

    from skillsift.cli.app import run

    sys.exit(run(sys.argv[1:]))
