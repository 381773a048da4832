"""What both commands start with: their arguments, and a scratch folder apart from the user's settings."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

from skillsift import Settings, SkillsiftError
from skillsift.settings import FILE_NAME


def common_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder of benchmark sets")
    parser.add_argument("--peers", type=Path, metavar="DIR", help="the peers' environment (.venv-peers)")
    parser.add_argument("--scratch", type=Path, metavar="DIR", help="keep work here for the next run")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    return parser


@contextmanager
def scratch_folder(kept: Path | None) -> Iterator[Path]:
    """A project with default settings. A failure within it ends the command with its message."""
    with TemporaryDirectory(prefix="skillsift-") as temporary:
        scratch = (kept or Path(temporary)).resolve() / "benchmarks"
        try:
            scratch.mkdir(parents=True, exist_ok=True)
            (scratch / FILE_NAME).touch()
            os.environ["SKILLSIFT_CONFIG"] = str(scratch / FILE_NAME)
            yield scratch
        except (SkillsiftError, OSError, CalledProcessError) as error:
            sys.exit(f"error: {error}")


def settings_in(scratch: Path, library: str) -> Settings:
    """Each library has an index folder to itself, so that one can be built anew."""
    return Settings.load(scratch, index=scratch / "indexes" / library)
