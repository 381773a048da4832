"""Replacing a user's file only with content that has been read back and found right."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from skillsift.errors import InputError
from skillsift.files import TextFile, unwritable


def proven(name: str, saved_as: TextFile, text: str, is_right: Callable[[Path], bool]) -> bytes | None:
    """The text in the file's own encoding, if a scratch file of that name and content passes the check."""
    try:
        content = saved_as.encode(text)
        with TemporaryDirectory() as folder:
            draft = Path(folder, name)
            draft.write_bytes(content)
            return content if is_right(draft) else None
    except UnicodeEncodeError, InputError:
        return None
    except OSError as error:
        raise unwritable(Path(gettempdir(), name), error) from error
