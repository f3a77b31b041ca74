"""Calls about providers and their keys."""

from typing import TYPE_CHECKING

from workbench.accounts.records import TIMEOUT_SECONDS, AgentAccount, Check, ConnectionInfo
from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["AccountCalls"]


class AccountCalls(Calls):
    """Providers and their keys. A credential is `provider/name`, or a provider alone for the one in use."""

    def accounts(self) -> "DataFrame":
        """Saved credentials and keys in the environment. `key` says where a key is, never what it is."""
        return tables.frame_of(self.services.accounts.connections(), ConnectionInfo)

    def set_credential(
        self,
        provider: str,
        name: str = "default",
        *,
        key: str | None = None,
        endpoint: str | None = None,
        **fields: str,
    ) -> ConnectionInfo:
        """Add or change a credential, at once. Pass `key=getpass()`: a key typed in a cell is saved with it."""
        return self.services.accounts.save(provider, name, key=key, endpoint=endpoint, fields=fields)

    def use_credential(self, credential: str) -> None:
        """Make a credential the one that its provider uses."""
        self.services.accounts.use(credential)

    def remove_credential(self, credential: str) -> None:
        """Delete a credential and its key. This cannot be undone."""
        self.services.accounts.remove(credential)

    def check_credential(self, credential: str, timeout: float = TIMEOUT_SECONDS) -> Check:
        """Ask a credential's endpoint whether it works, with a request that costs nothing."""
        return self.services.accounts.check(credential, timeout)

    def agent_sign_ins(self) -> "DataFrame":
        """For each agent: the kind and expiry of its own sign-ins, and how to sign in."""
        return tables.frame_of(self.services.accounts.agent_accounts(), AgentAccount)

    def key_helper(self, agent: str, *, on: bool = True) -> Change:
        """Have an agent ask the workbench for its key, as Claude Code does through `apiKeyHelper`."""
        return self.change([self.services.accounts.stage_helper.request(agent, on=on)])
