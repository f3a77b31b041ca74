"""The three conversation presets, as values of the Interface tab."""

from typing import Any

__all__ = ["PRESETS"]

_BALANCED: dict[str, Any] = {
    "density": "compact",
    "row_icons": True,
    "thinking": True,
    "expand_thinking": False,
    "run_receipt": True,
    "collapse_subagents": True,
    "cache_notices": False,
    "tool_calls": "formatted",
    "tool_outputs": True,
    "edit_diffs": True,
    "group_tool_calls": True,
    "full_shell_output": False,
}
PRESETS: dict[str, dict[str, Any]] = {
    "focused": _BALANCED
    | {
        "row_icons": False,
        "thinking": False,
        "run_receipt": False,
        "tool_calls": "hidden",
        "tool_outputs": False,
        "edit_diffs": False,
    },
    "balanced": _BALANCED,
    "detailed": _BALANCED
    | {"density": "full", "expand_thinking": True, "collapse_subagents": False, "cache_notices": True}
    | {"tool_calls": "full", "group_tool_calls": False, "full_shell_output": True},
}
