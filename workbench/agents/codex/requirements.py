"""Codex's requirements.toml, in which an administrator fixes some settings and limits the choices of others."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import UNSET

from workbench.agents.contract import Effect, Layer, Problem
from workbench.errors import FileError
from workbench.files.keys import KeyPath, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["allows_server", "faults_in", "overruled", "requirements_file", "requirements_layers", "system_folder"]

_FIXED = (
    *("model_provider", "model_providers", "model_catalog_json", "chatgpt_base_url", "cli_auth_credentials_store"),
    *("sqlite_home", "log_dir", "check_for_update_on_startup", "allow_login_shell", "feedback", "otel", "features"),
)
_OLD_SPELLINGS = {"on-failure": "on-request", "guardian_subagent": "auto_review"}


class _Choice(NamedTuple):
    """A setting whose values a list in the requirements can limit."""

    allowed_by: str
    default: str
    values: tuple[str, ...]
    fallbacks: tuple[str, ...] = ()
    """Codex takes the first of these that is allowed; without any, the first value in the list."""


_CHOICES = {
    "approval_policy": _Choice("allowed_approval_policies", "on-request", ("untrusted", "on-request", "never")),
    "approvals_reviewer": _Choice("allowed_approvals_reviewers", "user", ("user", "auto_review")),
    "sandbox_mode": _Choice(
        "allowed_sandbox_modes",
        "workspace-write",
        ("read-only", "workspace-write", "danger-full-access", "external-sandbox"),
        ("read-only",),
    ),
    "web_search": _Choice(
        "allowed_web_search_modes",
        "cached",
        ("cached", "indexed", "live", "disabled"),
        ("cached", "indexed", "live", "disabled"),
    ),
}


def system_folder(home: Home) -> Path | None:
    return home.system(linux="etc/codex", macos="etc/codex", windows="ProgramData/OpenAI/Codex")


def requirements_file(home: Home) -> Path | None:
    return folder / "requirements.toml" if (folder := system_folder(home)) else None


def requirements_layers(home: Home, files: Workspace, weaker: list[Layer]) -> list[Layer]:
    """Give the values that the requirements force on the `weaker` layers, as one layer above them."""
    file, locked = requirements_file(home), "an administrator sets it"
    try:
        if file is None or (document := files.document(file)) is None:
            return []
        required = document.data
    except FileError:
        return [Layer("managed", file, locked=locked)]
    settings = [files.data(layer.file) for layer in reversed(weaker) if layer.file and not layer.skipped]
    forced = {key: required[key] for key in _FIXED if key in required}
    if "feature_requirements" in required:
        forced["features"] = required["feature_requirements"]
    for key, choice in _CHOICES.items():
        wanted = _respelled(next((data[key] for data in settings if key in data), choice.default))
        allowed = _allowed(required, choice)
        if allowed and wanted not in allowed:
            forced[key] = next((value for value in choice.fallbacks if value in allowed), allowed[0])
    return [Layer("managed", None, text=json.dumps(forced, default=str), origin=file, locked=locked)]


def faults_in(required: dict[str, Any]) -> Iterator[Problem]:
    """Name each list of choices that stops Codex from starting."""
    for choice in _CHOICES.values():
        if choice.allowed_by in required and (fault := _fault(required, choice)):
            yield Problem((choice.allowed_by,), fault, Effect.STOPS)


def overruled(taken: Sequence[tuple[Layer, dict[str, Any]]]) -> Iterator[tuple[Layer, Problem]]:
    """Name each value in the settings that the requirements replace."""
    if not taken or taken[-1][0].origin is None:
        return
    *weaker, (requirements, forced) = taken

    def wanted(path: KeyPath) -> tuple[Layer | None, Any]:
        values = ((layer, lookup(data, path)) for layer, data in reversed(weaker))
        return next(((layer, value) for layer, value in values if value is not UNSET), (None, UNSET))

    asker, policy = wanted(("approval_policy",))
    lacks_full_access = "sandbox_mode" in forced and wanted(("sandbox_mode",))[1] == "danger-full-access"
    if asker and policy == "never" and lacks_full_access:
        message = f"cannot be never while {requirements.name} forbids the danger-full-access that is asked for"
        yield asker, Problem(("approval_policy",), message, Effect.STOPS)
    for path in _leaves(forced):
        holder, value = wanted(path)
        if holder and value != lookup(forced, path):
            yield holder, Problem(path, f"has a value that {requirements.name} does not allow", Effect.SETS_ASIDE)


def allows_server(required: dict[str, Any], name: str, entry: dict[str, Any]) -> bool:
    """Say whether an MCP server may start. An identity that is a pattern, not plain text, is taken to match."""
    if "mcp_servers" not in required:
        return True
    identity = lookup(required, ("mcp_servers", name, "identity"))
    return isinstance(identity, dict) and all(
        entry.get(key) == text for key, text in identity.items() if isinstance(text, str)
    )


def _respelled(value: Any) -> Any:
    return _OLD_SPELLINGS.get(value, value) if isinstance(value, str) else value


def _allowed(required: dict[str, Any], choice: _Choice) -> list[Any]:
    if not isinstance(listed := required.get(choice.allowed_by), list):
        return []
    # Switching web search off is always allowed.
    return [*map(_respelled, listed), *({"disabled"} & {*choice.values})]


def _fault(required: dict[str, Any], choice: _Choice) -> str | None:
    allowed = _allowed(required, choice)
    if not allowed:
        return "must be a list of at least one value"
    if any(value not in choice.values and not isinstance(value, dict) for value in allowed):
        return f"may list only {', '.join(choice.values)}"
    if choice.fallbacks and not any(value in allowed for value in choice.fallbacks):
        return f"must include {choice.fallbacks[0]}"
    return None


def _leaves(data: dict[str, Any], path: KeyPath = ()) -> Iterator[KeyPath]:
    for key, value in data.items():
        yield from _leaves(value, (*path, key)) if isinstance(value, dict) else [(*path, key)]
