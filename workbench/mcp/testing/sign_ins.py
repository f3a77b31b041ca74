"""OAuth tokens for testing: one entry in the vault for each server URL. Agents keep their own."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256

import anyio.to_thread
import msgspec
from mcp.client.oauth import OAuthApp, OAuthError, StoredTokens, StoreKey, UserAuth, authorize_in_browser

from workbench.errors import WorkbenchError
from workbench.files.vault import Vault
from workbench.home import Home

__all__ = ["SignIn"]

_VERSION = 1
_lock = threading.RLock()


class _Entry(msgspec.Struct):
    version: int = _VERSION
    values: dict[str, tuple[str, float | None]] = {}
    """The SDK's value under each of its keys, and when that expires."""


class SignIn:
    """The SDK's `OAuthStore` for one URL. With `open_url`, a refusal starts a sign-in at the address it is given."""

    def __init__(self, home: Home, url: str, open_url: Callable[[str], object] | None = None) -> None:
        self._vault = Vault(home)
        self._url = url
        self._name = "mcp-sign-in/" + sha256(f"{home.data}\n{url}".encode()).hexdigest()
        self.open_url = open_url

    def auth(self) -> UserAuth:
        handler = partial(authorize_in_browser, open_url=self._open) if self.open_url else None
        return OAuthApp("Agent Workbench", store=self, authorization_handler=handler).auth(self._url, user_id="local")

    async def _open(self, url: str) -> None:
        if self.open_url:
            await anyio.to_thread.run_sync(self.open_url, url, abandon_on_cancel=True)

    def tokens(self) -> list[str]:
        """Give the stored tokens, of which there are none unless signed in."""
        stored = (value for key, (value, _) in self._load().items() if "/tokens/" in key)
        held = filter(None, (StoredTokens.model_validate_json(value).tokens for value in stored))
        return [token for pair in held for token in (pair.access_token, pair.refresh_token) if token]

    async def end(self, seconds: float) -> bool:
        """Forget the tokens, whether or not their issuer can be reached to revoke them."""
        is_revoked = False
        with anyio.move_on_after(seconds), suppress(OAuthError):
            is_revoked = await self.auth().delete_tokens()
        self._vault.delete(self._name)
        if self.tokens():
            raise WorkbenchError("The keyring kept the sign-in. Unlock it and try again.")
        return is_revoked

    async def get(self, key: StoreKey, /) -> str | None:
        return (await anyio.to_thread.run_sync(self._load)).get(str(key), (None,))[0]

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        return await anyio.to_thread.run_sync(self._swap, str(key), expected, value, ttl)

    def _load(self) -> dict[str, tuple[str, float | None]]:
        with _lock:
            text = self._vault.get(self._name) or "{}"
        try:
            entry = msgspec.json.decode(text, type=_Entry)
        except msgspec.DecodeError:
            # Signing in again replaces it.
            return {}
        if entry.version > _VERSION:
            raise WorkbenchError("This sign-in was stored by a newer Agent Workbench. Upgrade, or sign out.")
        now = time.time()
        return {key: (value, expiry) for key, (value, expiry) in entry.values.items() if expiry is None or expiry > now}

    def _swap(self, key: str, expected: str | None, value: str | None, ttl: int | None) -> bool:
        with _lock:
            values = self._load()
            if values.pop(key, (None,))[0] != expected:
                return False
            if value is not None:
                values[key] = value, None if ttl is None else time.time() + ttl
            # A shorter secret would leave the last pieces of the one before.
            self._vault.delete(self._name)
            self._vault.put(self._name, msgspec.json.encode(_Entry(values=values)).decode())
            return True
