"""Create the file that an export goes to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from workbench.errors import FileError

__all__ = ["new_file"]


@contextmanager
def new_file(file: Path) -> Iterator[BinaryIO]:
    """Open a file for writing. It never replaces one, and leaves none if the writing fails."""
    try:
        stream = file.open("xb")
        try:
            with stream:
                yield stream
        except BaseException:
            file.unlink()
            raise
    except FileExistsError:
        raise FileError(file, "already exists; choose another name") from None
    except OSError as error:
        raise FileError(file, f"cannot be written: {error.strerror}") from None
