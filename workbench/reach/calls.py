"""Calls about which agent gets which context, and about sharing it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ParamSpec

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change
from workbench.core.declaring import Action
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["ReachCalls"]

Arguments = ParamSpec("Arguments")


class ReachCalls(Calls):
    """Instructions, skills, servers and plugins across all agents at once."""

    def reach(self) -> "DataFrame":
        """For each agent and kind of context, how many of the distinct items here it gets."""
        from workbench.reach.records import Cell

        return tables.frame_of(self.services.reach.grid().cells, Cell)

    def share(self, kind: str, item: str) -> Change:
        """Give every agent `instructions` (`user` or `project`), `skills` by name, or `mcp` by id or name."""
        from workbench.instructions.service import InstructionsService
        from workbench.mcp.service import McpService
        from workbench.plugins.service import PluginsService
        from workbench.skills.service import SkillsService

        share = _action_of(
            kind,
            InstructionsService.stage_share,
            SkillsService.stage_share,
            McpService.stage_share,
            PluginsService.stage_share,
        )
        return self.change([share.request(item)])

    def switch_everywhere(self, kind: str, name: str, *, on: bool) -> Change:
        """Switch one of the `skills` or `mcp` servers in every agent. The notes name any that has no switch."""
        from workbench.mcp.service import McpService
        from workbench.skills.service import SkillsService

        switch = _action_of(kind, SkillsService.stage_switch_everywhere, McpService.stage_switch_everywhere)
        return self.change([switch.request(name, on=on)])

    def import_from(self, source: str, to: str, kinds: Sequence[str] = ("mcp", "skills")) -> Change:
        """Give one agent the servers and skills of another, whose own files stay as they are."""
        from workbench.mcp.service import McpService
        from workbench.skills.service import SkillsService

        chosen = [kinds] if isinstance(kinds, str) else kinds
        imports = [_action_of(kind, SkillsService.stage_import, McpService.stage_import) for kind in chosen]
        return self.change([action.request(source, to) for action in imports])


def _action_of(kind: str, *actions: Action[Arguments]) -> Action[Arguments]:
    """Pick, among actions that take the same arguments, the one of a kind of context."""
    by_kind = {action.feature: action for action in actions}
    if kind not in by_kind:
        raise WorkbenchError(f"That cannot be done for {kind!r}. Choose from: {', '.join(by_kind)}.")
    return by_kind[kind]
