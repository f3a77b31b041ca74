"""What a name says about its value."""

import re
from functools import lru_cache

__all__ = ["declare_secret", "declared_count", "is_helper_name", "is_password_name", "is_secret_name"]

_SECRET_LAST_WORDS = {
    *("key", "apikey", "token", "secret", "password", "passwd", "pass", "passphrase", "pat", "pin", "pw", "pwd"),
    *("credential", "credentials", "creds", "auth", "authorization", "bearer", "cookie", "sig", "signature", "dsn"),
}
# These also count when run together with other words, as in PGPASSWORD.
_SECRET_ENDINGS = (
    *("password", "passwd", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey"),
    *("storepass", "keypass", "requirepass", "sshpass", "masterauth", "authkey"),
)
# These only tell one secret from another, as in API_KEY_PROD.
_QUALIFIERS = {"prod", "production", "dev", "staging", "test", "live", "old", "new", "base", "value", "hex"}
_HELPERS = {"helper", "command", "cmd"}
_HOLDS_A_NAME = {"env_key"}
_declared_names: set[str] = set()


def declare_secret(name: str) -> None:
    """Hide the values of keys with this name from now on, because a schema says that they are secret."""
    _declared_names.add(name)


def declared_count() -> int:
    return len(_declared_names)


def is_secret_name(name: str) -> bool:
    return name in _declared_names or _sounds_secret(name)


@lru_cache(maxsize=4096)
def _sounds_secret(name: str) -> bool:
    words = _words(name)
    if name.isupper() and words[1:] and words[-1] in _QUALIFIERS:
        words.pop()
    last = words[-1] if words else ""
    return (last in _SECRET_LAST_WORDS or last.endswith(_SECRET_ENDINGS)) and name not in _HOLDS_A_NAME


def is_password_name(name: str) -> bool:
    """Say whether a person chose the value, which may then look like anything, a number or a path included."""
    words = _words(name)
    return bool(words) and (words[-1] == "pin" or words[-1].endswith(("password", "passwd", "passphrase", "secret")))


@lru_cache(maxsize=4096)
def is_helper_name(name: str) -> bool:
    """Say whether the value of a key, such as `apiKeyHelper`, is a command that prints a secret."""
    *subject, last = _words(name) or [""]
    return last in _HELPERS and (subject[-1:] == ["headers"] or _sounds_secret("_".join(subject)))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
