"""Calls about keybindings, permission rules and safelists."""

from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.rules.models.feature import ModelTrial
    from workbench.rules.permissions.feature import ToolPermissions, Verdict

__all__ = ["RulesCalls"]


class RulesCalls(Calls):
    """Calls about keybindings, permission rules and safelists."""

    def keybindings(self, agent: str | None = None, query: str = "", *, clashes_only: bool = False) -> "DataFrame":
        """Known defaults and your own shortcuts. `query` is words, or keys in any spelling."""
        from workbench.rules.keybindings.feature import Keybindings
        from workbench.rules.keybindings.resolve import Shortcut

        keymaps = self.source.feature(Keybindings).keymaps(agent)
        return tables.frame_of(
            [row for each in keymaps for row in each.search(query, clashes_only=clashes_only)], Shortcut
        )

    def verdict(self, agent: str, text: str, tool: str | None = None) -> "Verdict":
        """Whether an agent would allow, ask about or deny a shell command, or another tool's input. Nothing runs."""
        return self._permissions.verdict(agent, text, tool)

    def tool_profiles(self) -> "DataFrame":
        from workbench.agents.facets.permissions import ToolProfile

        return tables.frame_of(self._permissions.profiles(), ToolProfile)

    def safelist(self, agent: str | None = None) -> "DataFrame":
        """What runs unasked, for the user and in every known project."""
        from workbench.rules.permissions.safelists import SafelistEntry

        return tables.frame_of(self._permissions.safelist(agent), SafelistEntry)

    def revoke(self, *entries: str) -> Change:
        """Take entries off their safelists, by the `id` that `safelist` gives."""
        return self.change(map(self._permissions.revocation, dict.fromkeys(entries)))

    def try_model(self, model: str | None = None, threshold: str | int | None = None) -> "ModelTrial":
        """When Zed compacts a provider/model, and which of its `model_parameters` wins."""
        from workbench.rules.models.feature import ModelTrials

        return self.source.feature(ModelTrials).trial(model, threshold)

    @property
    def _permissions(self) -> "ToolPermissions":
        from workbench.rules.permissions.feature import ToolPermissions

        return self.source.feature(ToolPermissions)
