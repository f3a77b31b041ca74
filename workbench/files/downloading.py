"""The one way in which a marketplace, a registry or a schema is fetched."""

import re
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask
from workbench.shared.http_client import Limits, NoReplyError, exchange

__all__ = ["download", "search"]

Answer = TypeVar("Answer")

_PLAIN_ADDRESS = re.compile(r"https?://[^/?#@]+(?:[/?#]|$)", re.IGNORECASE)
_MOST_REDIRECTS = 10
_MOST_ANSWER_BYTES = 20_000_000
_SEARCH_SECONDS = 20


def download(url: str, most_bytes: int, seconds: float, accept: str = "*/*") -> bytes:
    shown = mask(url.partition("?")[0])
    if not _PLAIN_ADDRESS.match(url):
        raise FileError(shown, "is not a plain http or https address")
    try:
        response, content = exchange(url, {"accept": accept}, Limits(most_bytes, seconds, _MOST_REDIRECTS))
    except NoReplyError as error:
        raise FileError(shown, mask(str(error))) from None
    if not response.is_success:
        raise FileError(shown, f"answered HTTP {response.status_code} ({mask(response.reason_phrase)})")
    return content


def search(url: str, parameters: dict[str, object], shape: type[Answer], kind: str) -> Answer:
    """Query a registry, and decode its answer as `shape`. `kind` names, for errors, what should be at that address."""
    if "" in parameters.values():
        raise WorkbenchError("Type what to search for.")
    answer = download(f"{url}?{urlencode(parameters)}", _MOST_ANSWER_BYTES, _SEARCH_SECONDS)
    try:
        return msgspec.json.decode(answer, type=shape)
    except (ValueError, RecursionError):
        raise FileError(mask(url), f"did not answer as {kind} does") from None
