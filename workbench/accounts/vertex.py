"""Where Vertex AI serves a model: each location has a host of its own."""

import re

from workbench.accounts.providers import PROVIDERS
from workbench.errors import WorkbenchError

__all__ = ["vertex_endpoint", "vertex_path"]

_REGIONAL = re.compile(r"https://(?:([a-z0-9-]+)-aiplatform|aiplatform\.([a-z]+)\.rep)\.googleapis\.com")
_LOCATION = re.compile(r"[a-z0-9-]+")
_MULTI_REGIONS = ("us", "eu")


def vertex_endpoint(endpoint: str, fields: dict[str, str]) -> str:
    """Return Google's host for the location, unless the credential has an endpoint of its own."""
    location = _location(endpoint, fields)
    if endpoint != PROVIDERS["vertex"].endpoint or location == "global":
        return endpoint
    host = f"aiplatform.{location}.rep" if location in _MULTI_REGIONS else f"{location}-aiplatform"
    return f"https://{host}.googleapis.com"


def vertex_path(endpoint: str, fields: dict[str, str], model: str, method: str) -> str:
    """Return a model's path, which without a project is that of express mode."""
    project = fields.get("project")
    parent = f"/projects/{project}/locations/{_location(endpoint, fields)}" if project else ""
    return f"/v1{parent}/publishers/google/models/{model}:{method}"


def _location(endpoint: str, fields: dict[str, str]) -> str:
    regional = _REGIONAL.fullmatch(endpoint)
    location = fields.get("location") or (regional[1] or regional[2] if regional else "global")
    # It becomes part of a host's name, so it must not be able to end that name.
    if not _LOCATION.fullmatch(location):
        raise WorkbenchError("A Vertex AI location is a name such as global, us or europe-west4.")
    return location
