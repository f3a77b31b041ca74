"""Secrets at rest: in the operating system's keyring, or else only in this process's memory."""

from contextlib import suppress
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

    from workbench.home import Home

__all__ = ["Vault"]

_SERVICE = "agent-workbench"
# Other backends write plain files, or accept a secret and drop it.
SECURE_BACKENDS = {f"keyring.backends.{name}" for name in ("SecretService", "libsecret", "kwallet", "macOS", "Windows")}
# Windows holds at most 1,280 characters in one credential.
_PIECE_LENGTH = 1000
_memory: dict[str, str] = {}


class Vault:
    """Named secrets. A sealed home never reaches the keyring."""

    def __init__(self, home: "Home") -> None:
        self._sealed = home.sealed

    @cached_property
    def _backend(self) -> "KeyringBackend | None":
        if self._sealed:
            return None
        import keyring

        chosen = keyring.get_keyring()
        candidates = getattr(chosen, "backends", [chosen])
        return next((backend for backend in candidates if type(backend).__module__ in SECURE_BACKENDS), None)

    @property
    def persistent(self) -> bool:
        return self._backend is not None

    def put(self, name: str, secret: str) -> None:
        if self._backend is None:
            _memory[name] = secret
            return
        from keyring.errors import KeyringError

        pieces = [secret[start : start + _PIECE_LENGTH] for start in range(0, len(secret), _PIECE_LENGTH)]
        try:
            for number in reversed(range(len(pieces), len(self._pieces(name)))):
                self._backend.delete_password(_SERVICE, f"{name}/{number}")
            for number, piece in enumerate(pieces):
                self._backend.set_password(_SERVICE, f"{name}/{number}", piece)
        except KeyringError as error:
            raise WorkbenchError(f"The keyring refused a secret ({error}). Unlock it and try again.") from error

    def get(self, name: str) -> str | None:
        return "".join(self._pieces(name)) or _memory.get(name)

    def delete(self, name: str) -> None:
        _memory.pop(name, None)
        if self._backend is not None:
            from keyring.errors import KeyringError

            # A leftover in the keyring is harmless, and no reason to fail what was just done.
            with suppress(KeyringError, WorkbenchError):
                for number in range(len(self._pieces(name))):
                    self._backend.delete_password(_SERVICE, f"{name}/{number}")

    def _pieces(self, name: str) -> list[str]:
        if self._backend is None:
            return []
        from keyring.errors import KeyringError

        try:
            pieces = (self._backend.get_password(_SERVICE, f"{name}/{number}") or "" for number in count())
            return list(takewhile(bool, pieces))
        except KeyringError as error:
            raise WorkbenchError(f"The keyring cannot be read ({error}). Unlock it and try again.") from error
