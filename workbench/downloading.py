"""The one way in which a marketplace, a registry or a schema is fetched."""

import time
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

import msgspec

from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask

__all__ = ["download", "search"]

Answer = TypeVar("Answer")

_CHUNK = 1 << 16
_MOST_ANSWER_BYTES = 20_000_000
_SEARCH_SECONDS = 20


def download(url: str, most_bytes: int, seconds: float, accept: str = "*/*") -> bytes:
    shown, deadline, body = mask(url.partition("?")[0]), time.monotonic() + seconds, bytearray()
    try:
        if urlsplit(url).scheme not in {"http", "https"} or urlsplit(url).username:
            raise FileError(shown, "is not a plain http or https address")
        request = Request(url, headers={"Accept": accept, "User-Agent": "agent-workbench"})  # noqa: S310
        with urlopen(request, timeout=seconds) as response:  # noqa: S310 - the scheme was checked
            while chunk := response.read1(_CHUNK):
                body += chunk
                if len(body) > most_bytes:
                    raise FileError(shown, f"is past the limit of {most_bytes // 1_000_000} MB")
                if time.monotonic() > deadline:
                    raise FileError(shown, f"took more than {seconds} seconds")
    except HTTPError as error:
        error.close()
        raise FileError(shown, f"answered HTTP {error.code} ({mask(error.reason)})") from None
    except (OSError, HTTPException, ValueError) as error:
        raise FileError(shown, f"cannot be reached: {mask(str(getattr(error, 'reason', error)))}") from None
    return bytes(body)


def search(url: str, parameters: dict[str, object], shape: type[Answer], kind: str) -> Answer:
    """`kind` says what should be at that address."""
    if "" in parameters.values():
        raise WorkbenchError("Type what to search for.")
    answer = download(f"{url}?{urlencode(parameters)}", _MOST_ANSWER_BYTES, _SEARCH_SECONDS)
    try:
        return msgspec.json.decode(answer, type=shape)
    except (ValueError, RecursionError):
        raise FileError(mask(url), f"did not answer as {kind} does") from None
