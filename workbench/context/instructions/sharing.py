"""Make one AGENTS.md reach an agent, by the route that the agent reads."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.agents.contract import Merge
from workbench.agents.facets.instructions import AddImport, AddLink, AddToSetting, Route
from workbench.core.change import SetValue
from workbench.core.settings.targets import target_layer
from workbench.files.keys import lookup, parse_key
from workbench.files.spans import newline_of
from workbench.files.swaps import Link
from workbench.files.workspace import text_of
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.core.staging import Staging

__all__ = ["shared_files", "stage_route"]


def shared_files(home: Home) -> dict[str, Path]:
    """The file that all agents can have in common, by scope."""
    in_project = {"project": home.project_root / "AGENTS.md"} if home.has_project else {}
    return {"user": home.path / ".agents/AGENTS.md"} | in_project


def stage_route(staging: "Staging", agent: str, route: Route, shared: Path, scope: str) -> None:
    match route:
        case AddLink(path):
            staging.put(path, Link(os.path.relpath(shared, os.path.realpath(path.parent))))
        case AddImport(file, line):
            text = text_of(staging.files.document(file)) or ""
            newline = newline_of(text)
            gap = "" if not text.strip() else newline if text.endswith("\n") else newline * 2
            if line not in text.splitlines():
                staging.files.set_text(file, f"{text}{gap}{line}{newline}", private=scope == "user")
        case AddToSetting(key, item):
            _add_item(staging, agent, key, item, scope)


def _add_item(staging: "Staging", agent: str, key: str, item: str, scope: str) -> None:
    stack, path = staging.stack(agent), parse_key(key)
    layer = target_layer(stack, scope, path)
    own = lookup(layer.written, path) if layer else None
    # A list that replaces the weaker layers' has to start from what is in effect.
    is_joined = layer and stack.agent.merge_rule(path, layer.spec, layer.spec) not in {None, Merge.REPLACE}
    present = own or (not is_joined and lookup(stack.merged, path)) or []
    items = present if isinstance(present, list) else [present]
    if item not in items:
        staging.set_value(SetValue(agent, key, [*items, item], scope))
