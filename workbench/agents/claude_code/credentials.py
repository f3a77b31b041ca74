"""Claude Code's sign-in, and where it sends a key."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.agents.claude_code import paths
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
from workbench.errors import WorkbenchError
from workbench.files.keys import KeyPath, keys_at, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]

_KEY, _ADDRESS = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
_HEADERS = "ANTHROPIC_CUSTOM_HEADERS"
_KEYS = (_KEY, "ANTHROPIC_AUTH_TOKEN")
_DIVERTS = re.compile(
    r"(?i)(?:https?|all)_proxy|NODE_(?:EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)|CLAUDE_CONFIG_DIR"
    r"|ANTHROPIC_(?:UNIX_SOCKET|\w+_BASE_URL)|CLAUDE_CODE_(?:USE_(?:GATEWAY|BEDROCK|VERTEX|FOUNDRY)|\w+_URL)"
)


class ClaudeCredentials(Credentials):
    """Says where keys go. The `env` of the settings beats the environment that Claude Code is started in."""

    sign_in = "claude auth login"
    helper_key = "apiKeyHelper"
    header_setting = f"env.{_HEADERS}"
    key_settings = tuple(f"env.{name}" for name in _KEYS)

    def sign_ins(self, home: Home, files: Workspace) -> Iterator[SignIn]:
        login = files.data(paths.config_folder(home) / ".credentials.json").get("claudeAiOauth")
        if isinstance(login, dict):
            yield SignIn("Claude", "account", expiry(login.get("expiresAt")))

    def unseen(self, home: Home, files: Workspace) -> str | None:  # noqa: ARG002
        return "Its current sign-in is in the Keychain, which is not read." if home.platform == "macos" else None

    def routes(self, home: Home, stack: Stack) -> list[Route]:
        if lookup(stack.merged, ("env", _ADDRESS)) == "":
            return [Route(_KEY, "anthropic", None, f"its default, as its settings empty {_ADDRESS}")]
        if found := setting(stack, ("env", _ADDRESS)):
            return [Route(_KEY, "anthropic", *found, _ADDRESS)]
        state = paths.state_file(home)
        if isinstance(address := lookup(Workspace().data(state), ("env", _ADDRESS)), str):
            return [Route(_KEY, "anthropic", address or None, str(state), _ADDRESS)]
        return [variable_route(home, _KEY, "anthropic", _ADDRESS)]

    def header_variables(self, home: Home, stack: Stack, headers: dict[str, str]) -> dict[str, str]:
        if _HEADERS in keys_at(stack.merged, ("env",)):
            return {}
        lines = home.environ.get(_HEADERS, "").splitlines()
        kept = [line for line in lines if line.partition(":")[0].strip().lower() not in headers]
        return {_HEADERS: "\n".join([*kept, *(f"{name}: {value}" for name, value in headers.items())])}

    def helper_routes(self, home: Home, stack: Stack) -> list[Route]:
        route = variable_route(home, _KEY, "anthropic", _ADDRESS)
        # A helper is not shown a project's variables. One named beside the address runs only with that file loaded.
        holders = [layer for layer in stack.active if _ADDRESS in keys_at(layer.taken, ("env",))]
        if holders and holders[-1].spec.scope == "local" and self.helper_key in holders[-1].taken:
            own = [layer.taken["env"][_ADDRESS] for layer in holders if layer.spec.scope == "user"]
            return [] if route.address in (None, *own) else [route]
        return [route]

    def unchecked(self, home: Home, stack: Stack, arguments: Sequence[str]) -> str | None:  # noqa: ARG002
        if option := first_option(arguments, r"--(?:managed-)?settings|--setting-sources|--worktree|-w"):
            return f"{option} changes which settings it loads"
        for layer in stack.layers:
            if layer.spec.scope not in {"project", "local"} or layer.spec.skipped:
                continue
            if layer.unreadable:
                return f"{layer.spec.name} cannot be read"
            for name in keys_at(layer.written, ("env",)):
                # Windows ignores the case of a name, and Claude Code may load a file that we expect it to drop.
                is_unseen = name.upper() == _ADDRESS and (name != _ADDRESS or layer.inactive)
                if is_unseen or _DIVERTS.fullmatch(name):
                    return f"{layer.spec.name} sets {name}"
        return None

    def project_files(self, home: Home) -> list[Path]:
        return [folder / ".mcp.json" for folder in home.ancestors() if home.in_project(folder)]

    def route_of(self, home: Home, stack: Stack, path: KeyPath) -> Route | None:  # noqa: ARG002
        # Either variable beats the helper, so any other key would then go to this one's endpoint.
        holders = [name for layer in stack.active for name in keys_at(layer.taken, ("env",)) if name in _KEYS]
        if len(holders) > 1 or any(map(home.environ.get, _KEYS)):
            raise WorkbenchError("Another key, in its settings or the environment, would take its place.")
        return self.routes(home, stack)[0]


FACET = ClaudeCredentials()
