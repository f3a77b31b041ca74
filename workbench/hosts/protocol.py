"""What passes between two workbenches: a line of JSON for each message, decoded by the method's annotations."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin, get_type_hints

from msgspec import Raw, Struct

__all__ = [
    "BEAT_SECONDS",
    "GREETING",
    "MAX_BYTES",
    "PROTOCOL",
    "SERVED",
    "Answer",
    "Call",
    "Hello",
    "Method",
    "method_of",
]

PROTOCOL = 2
GREETING = b"agent-workbench "
"""Starts the first line, so that whatever a login script prints before it can be passed over."""
MAX_BYTES = 500_000_000
BEAT_SECONDS = 1.0
"""The host sends an empty line this often, so that a dead line is told from a slow call."""

# Nothing else can be called. A method belongs here only if all that it returns is masked.
# A feature is listed under its name, which is also the capability that shows its pages.
SERVED = {
    "source": (
        "workbench.core.computer:Computer",
        (
            "context projects agents page settings setting read_value search findings update_schema "
            "files read_file plan apply history undo_plan undo forget_replaced"
        ),
    ),
    "spending": (
        "workbench.spend.spending:Spending",
        "refresh looked_in imports import_table forget_import report audit on_model prompt_token_cost",
    ),
    "usage": ("workbench.hosts.usage:UsageExport", "rows columns"),
    "logs": ("workbench.monitor.logs:Logs", "lines sources looked_in"),
    "monitor": (
        "workbench.monitor.feature:FEATURE",
        "sample history usage_per_minute threads end restart start_demo_workload",
    ),
    "spend": ("workbench.spend.feature:FEATURE", "update_prices forget_price_update prices_updated"),
    "folders": ("workbench.folders.feature:FEATURE", "listing"),
    "profile": ("workbench.profile.feature:FEATURE", "spaces environments interface"),
    "drift": ("workbench.profile.drift.feature:FEATURE", "compare checklist importable"),
    "limits": ("workbench.limits.feature:FEATURE", "standing enforcement own_limits"),
    "resources": ("workbench.resources.feature:FEATURE", "survey declaration end connections"),
    "watch": ("workbench.watch.feature:FEATURE", "watched candidates watch unwatch status keep"),
    "permissions": (
        "workbench.rules.permissions.feature:FEATURE",
        "names judges verdict profiles safelist revocation findings",
    ),
    "keybindings": ("workbench.rules.keybindings.feature:FEATURE", "keymaps"),
    "model-trials": ("workbench.rules.models.feature:FEATURE", "trial"),
    "context": ("workbench.context.overview.feature:FEATURE", "grid other_files"),
    "instructions": ("workbench.context.instructions.feature:FEATURE", "agents parts text count system_prompt_places"),
    "skills": ("workbench.context.skills.feature:FEATURE", "skills total listing text search offer check_updates"),
    "plugins": ("workbench.context.plugins.feature:FEATURE", "total targets rows row offers latest"),
    "mcp": ("workbench.context.mcp.feature:FEATURE", "total servers find scopes draft findings"),
    "mcp-test": (
        "workbench.context.probing.feature:FEATURE",
        "find revisions test verify_draft questions allow use search",
    ),
}


class Hello(Struct, frozen=True):
    """The host's first line. Its shape is the same in every protocol."""

    protocol: int
    version: str


class Call(Struct, frozen=True):
    """An argument that is a function is sent as null, and its calls come back as answers."""

    id: int
    project: str | None
    target: str
    method: str
    arguments: dict[str, Raw]


class Answer(Struct, frozen=True):
    """Any number of `callback`s, each with its argument's `name`, and then one of the other kinds."""

    id: int
    kind: Literal["result", "error", "conflict", "callback"]
    value: Raw
    name: str = ""


@dataclass(frozen=True)
class Method:
    """`callbacks` has, for each argument that is a function, the tuple that it is called with."""

    signature: inspect.Signature
    types: dict[str, Any]
    callbacks: dict[str, Any]


@cache
def method_of(target: str, name: str) -> Method | None:
    """None unless it is served."""
    owner, names = SERVED.get(target, ("", ""))
    if name not in names.split():
        return None
    function = getattr(resolve_name(owner), name)
    types = get_type_hints(function)
    callbacks = {
        argument: tuple[*get_args(each)[0]]  # type: ignore[misc]
        for argument, hint in types.items()
        for each in (hint, *get_args(hint))
        if get_origin(each) is Callable
    }
    return Method(inspect.signature(function), types, callbacks)
