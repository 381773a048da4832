"""Replacing a user's file only with content that has been read back and found right."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from skillsift.errors import InputError
from skillsift.files import TextFile, _unwritable


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with other processes that change this file, or append to it."""
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            yield
    except OSError as error:
        raise _unwritable(path, error) from error


def proven(name: str, saved_as: TextFile, text: str, is_right: Callable[[Path], bool]) -> bytes | None:
    """The text in the file's own encoding, if a scratch file of that name and content passes the check."""
    try:
        content = saved_as.encode(text)
        with TemporaryDirectory() as folder:
            draft = Path(folder, name)
            draft.write_bytes(content)
            return content if is_right(draft) else None
    except (UnicodeEncodeError, InputError):
        return None
    except OSError as error:
        raise _unwritable(Path(gettempdir(), name), error) from error
