"""Codex's sign-in, and where it sends a key."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import UNSET

from workbench.agents.codex.paths import codex_home, config_file
from workbench.agents.facets.credentials import (
    Credentials,
    Route,
    SignIn,
    expiry,
    first_option,
    setting,
    variable_route,
)
from workbench.agents.layers import Stack
from workbench.files.keys import KeyPath, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]

_KEY = "CODEX_API_KEY"
_HEADER_VARIABLES = {"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"}
_ROUTING = ("model_provider", "model_providers", "openai_base_url")
_OVERRIDE = re.compile(r"""(?:-c=?|--config=)?\s*["']?(model_providers?|openai_base_url|profile)\b[^=]*=""")


class CodexCredentials(Credentials):
    """Says where keys go. Only the chosen provider is called, and a project's file cannot choose or define one."""

    sign_in = "codex login"
    header_setting = "the provider's http_headers"
    key_settings = ("model_providers.*.experimental_bearer_token",)

    def sign_ins(self, home: Home, files: Workspace) -> Iterator[SignIn]:
        auth = files.data(codex_home(home) / "auth.json")
        if isinstance(tokens := auth.get("tokens"), dict):
            yield SignIn("ChatGPT", "account", _token_expiry(tokens.get("access_token")))
        if auth.get("OPENAI_API_KEY"):
            yield SignIn("OpenAI", "API key")

    def unseen(self, home: Home, files: Workspace) -> str | None:
        store = files.data(config_file(home)).get("cli_auth_credentials_store")
        return "It keeps its sign-in in the keyring, which is not read." if store in ("keyring", "auto") else None

    def routes(self, home: Home, stack: Stack) -> Iterator[Route]:
        chosen = str(stack.merged.get("model_provider", "openai"))
        if chosen == "openai":
            found = setting(stack, ("openai_base_url",))
            yield Route(_KEY, "openai", *found) if found else variable_route(home, _KEY, "openai", "OPENAI_BASE_URL")
        elif variable := setting(stack, ("model_providers", chosen, "env_key")):
            yield _own_route(stack, chosen, variable[0])

    def header_variables(self, home: Home, stack: Stack, headers: dict[str, str]) -> dict[str, str]:  # noqa: ARG002
        if stack.merged.get("model_provider", "openai") != "openai":
            return {}
        return {_HEADER_VARIABLES[name]: value for name, value in headers.items() if name in _HEADER_VARIABLES}

    def unchecked(self, home: Home, stack: Stack, arguments: Sequence[str]) -> str | None:  # noqa: ARG002
        if found := next(filter(None, map(_OVERRIDE.match, arguments)), None):
            return f"an argument sets {found[1]}"
        if option := first_option(arguments, r"--oss|--local-provider|--ignore-user-config|--cd|-C.*"):
            return f"{option} changes which provider or settings it uses"
        if first_option(arguments, r"--profile|-p.*"):
            for layer in stack.layers:
                if layer.spec.scope == "profile" and layer.written.keys() & _ROUTING:
                    return f"a profile is chosen, and {layer.spec.name} sets a provider"
        return None

    def route_of(self, home: Home, stack: Stack, path: KeyPath) -> Route | None:  # noqa: ARG002
        return None if setting(stack, (*path[:2], "env_key")) else _own_route(stack, str(path[1]), "")

    def reference(self, path: KeyPath, variable: str) -> dict[KeyPath, Any]:
        return {(*path[:2], "env_key"): variable, path: UNSET}


def _own_route(stack: Stack, name: str, variable: str) -> Route:
    found = setting(stack, ("model_providers", name, "base_url"))
    return Route(variable, None, *found) if found else Route(variable, "openai")


def _token_expiry(token: Any) -> datetime | None:
    with suppress(ValueError, IndexError, TypeError, OverflowError, RecursionError):
        claims = json.loads(base64.urlsafe_b64decode(str(token).split(".")[1] + "=="))
        return expiry(float(lookup(claims, ("exp",))) * 1000)
    return None


FACET = CodexCredentials()
