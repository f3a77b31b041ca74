"""Zidane's sign-ins."""

from collections.abc import Iterator

from workbench.agents.facets.credentials import Credentials, SignIn, expiry
from workbench.agents.zidane import paths
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["FACET"]


class ZidaneCredentials(Credentials):
    """Zidane is given no keys, since it is not known where it sends one from the environment."""

    sign_in = "Settings › Accounts, inside zidane"
    takes_keys = False

    def sign_ins(self, home: Home, files: Workspace) -> Iterator[SignIn]:
        for slot, entry in files.data(paths.folder(home, "config") / "credentials.json").items():
            if isinstance(entry, dict):
                is_account = entry.get("kind", "oauth" if "access" in entry else "") == "oauth"
                provider, is_spare, _ = slot.partition("#")
                kind = ("account" if is_account else "API key") + (", spare" if is_spare else "")
                yield SignIn(provider, kind, expiry(entry.get("expires")))


FACET = ZidaneCredentials()
