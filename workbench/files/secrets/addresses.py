"""The parts of an address that let its holder in: the login, a webhook's path, and some of the query.

`urllib.parse` is of no use here: people do not escape their passwords, and it gives no positions.
"""

import re
from collections.abc import Iterator

from workbench.files.secrets.names import is_secret_name
from workbench.files.secrets.values import Range, is_harmless, is_plain, trimmed

__all__ = ["secrets_in_addresses"]

_ADDRESS = re.compile(r"""://(?P<rest>(?:[^\s"'`<>:\\]|:(?!//)|\\(?![n"]))++)""")
_USER = re.compile(r"(?P<name>[^/:?#\[]*+):")
_PORT = re.compile(r"\d{1,5}(?:[/?#,]|\Z)")
_AT_HOST = re.compile(r"@(?:[\w-]++(?:\.[\w-]++)++|localhost|[\w-]++(?=:\d))(?::\d++)?(?:[/?]|\Z)")
_PLACE = re.compile(r"(?P<host>[^/?#]*+)(?P<path>[^?#]*+)")
_SEGMENT = re.compile(r"[^/]++")
_HOOK = re.compile(r"(?:web)?hooks?|webhook\w++", re.IGNORECASE)
_WORDS = re.compile(r"[A-Z]?[a-z._*-]{1,32}\d?|v\d[\w.]{,8}|[A-Za-z_-]++\.\w{1,5}")
_MIXED_RUN = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*+\d)(?=[a-z\d]*+[A-Z])(?=[A-Z\d]*+[a-z])[A-Za-z\d]{12}")
_PARAMETER = re.compile(r"[?&#;](?P<name>[\w.-]++)=(?P<value>[^&#]++)")
_SHORTEST_TOKEN = 16


def secrets_in_addresses(text: str, *, certain: bool, wary: bool) -> Iterator[Range]:
    """Find the secrets in a text's addresses. With `wary`, any may carry one, so only plain words stay readable."""
    for found in _ADDRESS.finditer(text):
        address, offset = trimmed(found["rest"]), found.start("rest")
        login = _login(address)
        parts = [*_in_login(login, wary=wary), *_in_place(address, len(login), certain=certain, wary=wary)]
        yield from ((offset + start, offset + end) for start, end in parts if not is_harmless(address[start:end]))


def _login(address: str) -> str:
    """What stands before the host, with its @. A password may hold a slash, or another @."""
    user = _USER.match(address)
    if user is None or _is_port(address, user):
        authority = re.split(r"[/?#]", address, maxsplit=1)[0]
        return authority[: authority.rfind("@") + 1]
    host = _AT_HOST.search(address, user.end())
    return address[: (host.start() if host else address.rfind("@")) + 1]


def _is_port(address: str, user: re.Match[str]) -> bool:
    is_host = "." in user["name"] or user["name"] == "localhost" or "/@" in address or "=" in address
    return is_host and bool(_PORT.match(address, user.end()))


def _in_login(login: str, *, wary: bool) -> Iterator[Range]:
    user, colon, _ = login[:-1].partition(":")
    is_long = len(user) >= _SHORTEST_TOKEN and re.fullmatch(r"[\w-]+", user)
    if is_long or (wary and not colon and not _WORDS.fullmatch(user)):
        yield 0, len(user)
    if colon:
        yield len(user) + 1, len(login) - 1


def _in_place(address: str, start: int, *, certain: bool, wary: bool) -> Iterator[Range]:
    place = _PLACE.match(address, start)
    assert place  # noqa: S101 - each of its parts may be empty
    # Past a word such as "webhooks" or "token", knowing the path is all that it takes to get in.
    is_private = any(map(_HOOK.fullmatch, place["host"].split(".")))
    for segment in _SEGMENT.finditer(address, *place.span("path")):
        is_words = _WORDS.fullmatch(segment[0]) or is_harmless(segment[0])
        if is_private and not is_words:
            yield segment.start(), place.end()
            break
        if not is_words and ((wary and not is_plain(segment[0])) or (not certain and _MIXED_RUN.search(segment[0]))):
            yield segment.span()
        is_private = is_private or bool(_HOOK.fullmatch(segment[0])) or is_secret_name(segment[0])
    for parameter in _PARAMETER.finditer(address, place.end()):
        name, value = parameter.groups()
        if is_secret_name(name) or ((wary or name == "code") and not (is_plain(value) or _WORDS.fullmatch(value))):
            yield parameter.span("value")
