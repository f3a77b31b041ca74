"""Write a report, in the format that its file's name asks for."""

from collections.abc import Callable
from pathlib import Path

from workbench.errors import FileError, WorkbenchError
from workbench.files.disk import write_whole
from workbench.reports.content import MARK, Document
from workbench.reports.html import as_html
from workbench.reports.markdown import as_markdown

__all__ = ["save", "text_of"]

_FORMATS = {".html": as_html, ".htm": as_html, ".md": as_markdown}
_MARK_WITHIN = 64


def text_of(suffix: str, make: Callable[[], Document]) -> str:
    if suffix not in _FORMATS:
        raise WorkbenchError(f"A report cannot be written as {suffix!r}. Choose .html or .md.")
    return _FORMATS[suffix](make())


def save(file: str | Path, make: Callable[[], Document]) -> Path:
    """Write a report, once its name is checked. An older report there is replaced; any other file is not."""
    path = Path(file).expanduser().absolute()
    if not (written_as := _FORMATS.get(path.suffix.lower())):
        raise FileError(path, "a report's name must end in .html or .md")
    if not _is_free(path):
        raise FileError(path, "already exists and is not a report; choose another name")
    write_whole(path, written_as(make()).encode())
    return path


def _is_free(path: Path) -> bool:
    try:
        if not path.is_file():
            return not path.exists()
        with path.open("rb") as stream:
            return MARK.encode() in stream.readline(_MARK_WITHIN)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from None
