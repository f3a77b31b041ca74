"""Addresses that a key may be saved for, and when two are the same."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from workbench.errors import WorkbenchError
from workbench.files.masking import holds_secret

__all__ = ["clean_endpoint", "is_loopback", "same_endpoint"]

# Narrow on purpose: parsers disagree on the host once there is a backslash, an `@` or a space.
_ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<host>[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?(?P<path>/[\w./~:+@-]*)?",
    re.ASCII | re.IGNORECASE,
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_LAST_PORT = 65535
_LONGEST = 2000


def _normal(address: str) -> str | None:
    found = _ADDRESS.fullmatch(address.strip())
    if not found or len(address) > _LONGEST:
        return None
    scheme, path = found["scheme"].lower(), (found["path"] or "").rstrip("/")
    port = int(found["port"] or _DEFAULT_PORTS[scheme])
    if not 0 < port <= _LAST_PORT or {".", ".."} & {*path.split("/")}:
        return None
    return f"{scheme}://{found['host'].lower()}{'' if port == _DEFAULT_PORTS[scheme] else f':{port}'}{path}"


def clean_endpoint(address: str) -> str:
    endpoint = _normal(address)
    if endpoint is None or holds_secret(endpoint, certain=True):
        raise WorkbenchError("An endpoint is an http:// or https:// address with no key, user name, query or spaces.")
    return endpoint


def same_endpoint(one: str, other: str) -> bool:
    """Say whether two addresses are one endpoint.

    Paths count, since gateways part tenants by them. Only a closing API version may differ.
    """
    first, second = (re.sub(r"(?<!/)/v1(?:beta1?)?$", "", _normal(address) or "") for address in (one, other))
    return bool(first) and first == second


def is_loopback(endpoint: str) -> bool:
    try:
        host = urlsplit(endpoint).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
