"""The spending guard as Claude Code's hooks."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.agents.claude_code import paths
from workbench.agents.guards import CommandHooks, Launch, Moment, switched_off
from workbench.files.workspace import Workspace
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.settings.layers import Stack

__all__ = ["FACET"]


class ClaudeCodeGuard(CommandHooks):
    """A refused tool call would only make the model try again, so a run is ended after a batch of them."""

    events = {"prompt": "UserPromptSubmit", "step": "PostToolBatch"}
    caveat = "Its log can lag by one reply, so a run may pass a cap by that much."

    def file(self, home: Home) -> Path:
        return paths.config_folder(home) / "settings.json"

    def obstacle(self, home: Home, files: Workspace, launch: Launch, settings: "Stack") -> str | None:  # noqa: ARG002
        for layer in settings.active:
            if layer.spec.scope == "managed" and layer.taken.get("allowManagedHooksOnly") is True:
                return f"{layer.spec.name} allows only managed hooks"
        return switched_off(settings, ("disableAllHooks",), by=True)

    def refusal(self, moment: Moment, reason: str) -> dict[str, Any]:
        if moment == "prompt":
            return {"decision": "block", "reason": reason}
        return {"continue": False, "stopReason": reason}


FACET = ClaudeCodeGuard()
