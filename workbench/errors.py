"""Errors whose message is meant for the user."""

__all__ = ["ConflictError", "FileError", "WorkbenchError"]


class WorkbenchError(Exception):
    """A request that cannot be carried out. Nothing was lost."""


class FileError(WorkbenchError):
    """A file that cannot be read, parsed or written."""

    def __init__(self, file: object, cause: str, line: int | None = None) -> None:
        super().__init__(f"{file}: {cause}")
        self.cause = cause
        self.line = line


class ConflictError(WorkbenchError):
    """Someone else changed the same thing first."""
