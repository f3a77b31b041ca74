"""The `allow` entries of OpenCode's permission maps."""

from collections.abc import Iterator
from typing import Any

from workbench.agents.facets.permissions import Grant, Permissions, project_of
from workbench.agents.layers import Stack, load_stack
from workbench.files.keys import KeyPath, keys_at, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]


class OpenCodePermissions(Permissions):
    """Lists grants, and revokes one by turning it into `ask`, since OpenCode allows most calls by default."""

    def grants(self, stack: Stack, home: Home, files: Workspace) -> Iterator[Grant]:
        found = [(layer, root, names) for layer in stack.layers for root, names in _allowing(layer.written)]
        # The order of a project's entries, which decides, follows from the user's files too.
        is_project = any(layer.spec.scope != "user" for layer, _, _ in found)
        merged = (load_stack(stack.agent, home, files) if is_project else stack).merged
        for layer, root, names in found:
            if layer.spec.file:
                path, call = (*root, *names), ": ".join(names) or "*"
                text = f"{call} (agent {root[1]})" if root[1:] else call
                inactive = layer.inactive or _beaten(lookup(merged, root), names)
                yield Grant(text, layer.spec.file, path, layer.line_of(path), project_of(layer, home), inactive)

    def revoke(self, files: Workspace, grant: Grant) -> None:
        files.set_value(grant.file, grant.path, "ask")


def _allowing(data: dict[str, Any]) -> Iterator[tuple[KeyPath, tuple[str, ...]]]:
    """Each permission map, with the tool and the pattern of an entry in it, as far as it names them."""
    for root in [("permission",), *(("agent", name, "permission") for name in keys_at(data, ("agent",)))]:
        tools = [(tool,) for tool in keys_at(data, root)]
        patterns = [(*tool, pattern) for tool in tools for pattern in keys_at(data, (*root, *tool))]
        yield from ((root, names) for names in [(), *tools, *patterns] if lookup(data, (*root, *names)) == "allow")


def _beaten(permissions: Any, names: tuple[str, ...]) -> str | None:
    """Say why an `allow` has no effect. The last entry that matches decides, so a later `*` hides all before it."""
    for name in names:
        if not isinstance(permissions, dict) or name not in permissions:
            return "a stronger file replaces it"
        if permissions.get("*") in ("ask", "deny") and [*permissions].index("*") > [*permissions].index(name):
            return "a later * overrides it"
        permissions = permissions[name]
    answer = permissions.get("*") if isinstance(permissions, dict) and not names else permissions
    return None if answer == "allow" else "a stronger file replaces it"


FACET = OpenCodePermissions()
