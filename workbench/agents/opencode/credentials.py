"""OpenCode's sign-ins, and where it sends a key."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from workbench.agents.facets.credentials import (
    Credentials,
    Route,
    SignIn,
    expiry,
    first_option,
    setting,
    strings_in,
    variable_route,
)
from workbench.agents.layers import Stack
from workbench.files.keys import KeyPath, keys_at, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]

_BUILT_IN = {
    "google": "GOOGLE_GENERATIVE_AI_API_KEY",
    **{name: f"{name.upper()}_API_KEY" for name in ("anthropic", "openai", "xai", "openrouter", "mistral", "deepseek")},
}
_ADDRESS_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"}
_KINDS = {"api": "API key", "oauth": "account", "wellknown": "organization"}
_REFERENCE = re.compile(r"\{env:(\w+)\}")


class OpenCodeCredentials(Credentials):
    """Says where keys go. Any provider can be picked once it runs, and a project's file can redefine each."""

    sign_in = "opencode auth login"
    header_setting = "the provider's options.headers"
    key_settings = ("provider.*.options.apiKey",)

    def sign_ins(self, home: Home, files: Workspace) -> Iterator[SignIn]:
        for provider, entry in files.data(home.xdg("data") / "opencode/auth.json").items():
            if kind := _KINDS.get(str(lookup(entry, ("type",)))):
                yield SignIn(provider, kind, expiry(entry.get("expires")))

    def unseen(self, home: Home, files: Workspace) -> str | None:  # noqa: ARG002
        return "$OPENCODE_AUTH_CONTENT replaces these." if home.environ.get("OPENCODE_AUTH_CONTENT") else None

    def routes(self, home: Home, stack: Stack) -> Iterator[Route]:
        for name in dict.fromkeys([*_BUILT_IN, *keys_at(stack.merged, ("provider",))]):
            entry = ("provider", name)
            named = [
                (variable, path)
                for path, text in strings_in(lookup(stack.merged, entry), entry)
                for variable in ([text] if path[2:3] == ("env",) else _REFERENCE.findall(text))
                if path[2:3] == ("env",) or path[2:] == ("options", "apiKey")
            ]
            for route in _addresses(home, stack, name):
                if name in _BUILT_IN:
                    yield replace(route, variable=_BUILT_IN[name])
                yield from (replace(route, variable=variable, named_at=path) for variable, path in named)

    def unchecked(self, home: Home, stack: Stack, arguments: Sequence[str]) -> str | None:
        if option := first_option(arguments, "--dir|--cwd"):
            return f"{option} changes which settings it loads"
        # A prompt can be too long for a file name, which `Path.is_dir` raises on.
        for argument in arguments:
            if os.path.isdir(home.cwd / argument) and not (home.cwd / argument).samefile(home.cwd):  # noqa: PTH112
                return f"{argument} is another folder, whose settings it would load"
        for layer in stack.layers:
            if layer.exists and layer.inactive:
                return f"{layer.spec.name} has an error"
            if "providers" in layer.written:
                return f"{layer.spec.name} has providers in a newer spelling"
        return None

    def route_of(self, home: Home, stack: Stack, path: KeyPath) -> Route | None:
        routes = _addresses(home, stack, str(path[1]))
        return routes[0] if len({route.address for route in routes}) == 1 else None

    def reference(self, path: KeyPath, variable: str) -> dict[KeyPath, Any]:
        return {path: f"{{env:{variable}}}"}


def _addresses(home: Home, stack: Stack, name: str) -> list[Route]:
    entry, provider = ("provider", name), name if name in _BUILT_IN else None

    def route(found: tuple[str, str]) -> Route:
        return Route("", provider, _REFERENCE.sub(lambda named: home.environ.get(named[1], ""), found[0]), found[1])

    if main := setting(stack, (*entry, "options", "baseURL")):
        first = [route(main)]
    else:
        # `api` reaches only the models that the file lists; the others keep the built-in address.
        first = [route(api)] if (api := setting(stack, (*entry, "api"))) else []
        if name in _ADDRESS_VARIABLES:
            first.append(variable_route(home, "", name, _ADDRESS_VARIABLES[name]))
        elif provider or not first:
            first.append(Route("", provider))
    models = strings_in(lookup(stack.merged, (*entry, "models")), (*entry, "models"))
    own = (setting(stack, path) for path, _ in models if path[-1] in {"api", "baseURL"})
    return [*first, *map(route, filter(None, own))]


FACET = OpenCodeCredentials()
