"""Gemini CLI's sign-in, and where it sends a key."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.agents.facets.credentials import (
    Credentials,
    Route,
    SignIn,
    expiry,
    first_option,
    strings_in,
    variable_route,
)
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.agents.layers import Stack
from workbench.files import disk
from workbench.files.dotenv import env_values
from workbench.files.keys import lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]

_GOOGLE = ("GEMINI_API_KEY", "google", "GOOGLE_GEMINI_BASE_URL")
_VERTEX = ("GOOGLE_API_KEY", "vertex", "GOOGLE_VERTEX_BASE_URL")
_DIVERTS = "https?_proxy|NODE_TLS_REJECT_UNAUTHORIZED|GOOGLE_GENAI_USE_VERTEXAI"


class GeminiCredentials(Credentials):
    """Says where keys go. The environment beats a `.env`; as trust decides which one loads, all are checked."""

    sign_in = "/auth, inside gemini"

    def sign_ins(self, home: Home, files: Workspace) -> Iterator[SignIn]:
        if login := files.data(gemini_folder(home) / "oauth_creds.json"):
            yield SignIn("Google", "account", expiry(login.get("expiry_date")))

    def unseen(self, home: Home, files: Workspace) -> str | None:  # noqa: ARG002
        return "What it keeps in the keyring is not read."

    def routes(self, home: Home, stack: Stack) -> Iterator[Route]:
        variable, provider, name = _VERTEX if _is_vertex(home, stack) else _GOOGLE
        mention = re.compile(rf"(?im)^[^#\n]*?\b{name}\b")
        # A line that we cannot read as an address is still a route, and matches no endpoint.
        in_files = [
            Route(variable, provider, env_values(text).get(name, "?") or None, str(file), name)
            for file, text in _env_files(home)
            if mention.search(text)
        ]
        use_files = in_files and not home.environ.get(name)
        yield from in_files if use_files else [variable_route(home, variable, provider, name)]
        # A model's own configuration can name an address too.
        for layer in stack.layers:
            own = (text for path, text in strings_in(layer.written) if path[-2:] == ("httpOptions", "baseUrl"))
            yield from (Route(variable, provider, text, layer.spec.name) for text in own)

    def unchecked(self, home: Home, stack: Stack, arguments: Sequence[str]) -> str | None:
        if option := first_option(arguments, "--worktree|-w"):
            return f"{option} changes which settings it loads"
        # A project can also switch to the other service, whose address is then the one that counts.
        other = (_GOOGLE if _is_vertex(home, stack) else _VERTEX)[2]
        diverts = re.compile(rf"(?im)^[^#\n]*?\b({_DIVERTS}|{other})\b")
        for file, text in _env_files(home):
            for name in diverts.findall(text) if home.in_project(file) else ():
                if name not in home.environ:
                    return f"{file} sets {name}"
        return None


def _is_vertex(home: Home, stack: Stack) -> bool:
    chosen = lookup(stack.merged, ("security", "auth", "selectedType"))
    return chosen == "vertex-ai" or home.environ.get("GOOGLE_GENAI_USE_VERTEXAI") == "true"


def _env_files(home: Home) -> Iterator[tuple[Path, str]]:
    folders = [*home.ancestors(), gemini_folder(home).parent]
    for file in dict.fromkeys(folder / name for folder in folders for name in (".gemini/.env", ".env")):
        if not disk.is_dir(file) and (text := disk.read_text(file)):
            yield file, text.removeprefix("\ufeff").replace("\r", "\n")


FACET = GeminiCredentials()
