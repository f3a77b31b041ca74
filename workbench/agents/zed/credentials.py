"""Where Zed sends a key."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from msgspec import UNSET

from workbench.agents.facets.credentials import Credentials, Route, setting
from workbench.agents.layers import Stack
from workbench.agents.zed.model_settings import COMPATIBLE, OWN_APIS, key_variable
from workbench.files.keys import KeyPath, keys_at
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]

_BLOCKS = {
    **{name: (name, f"{name.upper()}_API_KEY") for name in ("anthropic", "openai", "mistral", "deepseek", "ollama")},
    "google": ("google", "GEMINI_API_KEY"),
    "x_ai": ("xai", "XAI_API_KEY"),
    "open_router": ("openrouter", "OPENROUTER_API_KEY"),
}


class ZedCredentials(Credentials):
    """Zed takes a key from a variable before its keychain, and its providers only from the user's file."""

    sign_in = "Agent Settings › LLM Providers, inside Zed"
    header_setting = "the provider's custom_headers"
    key_settings = ("language_models.lmstudio.api_key",)

    def unseen(self, home: Home, files: Workspace) -> str | None:  # noqa: ARG002
        return "It keeps its keys and sign-ins in the keyring, which is not read."

    def routes(self, home: Home, stack: Stack) -> Iterator[Route]:  # noqa: ARG002
        for block, (provider, variable) in _BLOCKS.items():
            found = setting(stack, ("language_models", block, "api_url"))
            yield Route(variable, provider, *found) if found else Route(variable, provider)
        yield _lm_studio(stack)
        for kind in COMPATIBLE:
            for name in keys_at(stack.merged, ("language_models", kind)):
                if found := setting(stack, ("language_models", kind, name, "api_url")):
                    yield Route(key_variable(name), None, *found, name=name)

    def route_of(self, home: Home, stack: Stack, path: KeyPath) -> Route:  # noqa: ARG002
        return _lm_studio(stack)

    def reference(self, path: KeyPath, variable: str) -> dict[KeyPath, Any]:  # noqa: ARG002
        return {path: UNSET}


def _lm_studio(stack: Stack) -> Route:
    route = Route("LMSTUDIO_API_KEY", "lmstudio")
    if found := setting(stack, ("language_models", "lmstudio", "api_url")):
        return replace(route, address=found[0].rstrip("/").removesuffix(OWN_APIS["lmstudio"]) + "/v1", origin=found[1])
    return route


FACET = ZedCredentials()
