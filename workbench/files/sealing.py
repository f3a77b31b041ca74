"""Encrypt what a change replaced, so that only one small key has to be kept safe, or forgotten."""

import os
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field

from workbench.errors import ConflictError

__all__ = ["Seal"]


@dataclass(frozen=True)
class Seal:
    """The key of one change. A new one is random."""

    key: str = field(default_factory=lambda: urlsafe_b64encode(os.urandom(32)).decode(), repr=False)

    def close(self, content: bytes) -> bytes:
        from cryptography.fernet import Fernet

        return Fernet(self.key).encrypt(content)

    def open(self, sealed: bytes, name: object) -> bytes:
        """Decrypt what `close` gave. `name` is what an error calls it."""
        from cryptography.fernet import Fernet, InvalidToken

        try:
            return Fernet(self.key).decrypt(sealed)
        except (InvalidToken, ValueError):
            raise ConflictError(f"{name} cannot be put back: the copy that was kept is damaged.") from None
