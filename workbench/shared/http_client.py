"""The one HTTP client. It trusts the system's own certificates, which python.org's `urlopen` on macOS does not."""

import time
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    import httpx2

__all__ = ["Limits", "NoReplyError", "TooLargeError", "exchange"]

_HEADERS = {"accept-encoding": "identity", "user-agent": "agent-workbench"}


class Limits(NamedTuple):
    """The most that one exchange may take."""

    most_bytes: int
    seconds: float
    redirects: int = 0


class NoReplyError(WorkbenchError):
    """No whole reply came. The message says why, is written to follow the address, and is not masked."""


class TooLargeError(NoReplyError):
    """The reply was cut off at the caller's limit."""


def exchange(
    url: str, headers: Mapping[str, str], limits: Limits, body: Any = None, *, use_proxy: bool = True
) -> tuple["httpx2.Response", bytes]:
    """Return the response to a GET, or with `body` to a POST of JSON, and its content."""
    import httpx2

    most_bytes, seconds, redirects = limits
    deadline = time.monotonic() + seconds
    try:
        # The context is given apart, so that SSL_CERT_FILE still counts where a proxy does not.
        with httpx2.Client(timeout=seconds, trust_env=use_proxy, verify=httpx2.create_ssl_context()) as client:
            method = "GET" if body is None else "POST"
            request = client.build_request(method, url, json=body, headers={**_HEADERS, **headers})
            response = client.send(request, stream=True)
            # The client's own following would read the body of each redirect without a limit.
            for _ in range(redirects):
                if response.next_request and time.monotonic() < deadline:
                    response.close()
                    response = client.send(response.next_request, stream=True)
            with closing(response):
                return response, _read(response, most_bytes, deadline)
    except (httpx2.TimeoutException, TimeoutError):
        raise NoReplyError(f"did not answer within {seconds:g} s") from None
    # The last three also come from a proxy or a certificate file, in the environment, that cannot be used.
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, ImportError, OSError) as error:
        raise NoReplyError(f"cannot be reached: {str(error).rstrip('.') or type(error).__name__}") from None


def _read(response: "httpx2.Response", most_bytes: int, deadline: float) -> bytes:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > most_bytes:
            raise TooLargeError(f"sent a reply over the limit of {most_bytes // 1_000_000} MB")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(content)
