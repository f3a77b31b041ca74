"""The spending guard as Gemini CLI's hooks."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.agents.facets.guards import TIMEOUT_SECONDS, CommandHooks, Launch, Moment, switched_off
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.files.keys import lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.agents.layers import Stack

__all__ = ["FACET"]


class GeminiCliGuard(CommandHooks):
    """Refuses a prompt before the agent starts, since by the first model call its router has been billed."""

    events = {"prompt": "BeforeAgent", "step": "BeforeModel"}
    timeout = TIMEOUT_SECONDS * 1000
    caveat = "Its model router and other side calls are never logged, so they are not counted."

    def file(self, home: Home) -> Path:
        return gemini_folder(home) / "settings.json"

    def obstacle(self, home: Home, files: Workspace, launch: Launch, settings: "Stack") -> str | None:  # noqa: ARG002
        for layer in settings.layers:
            if layer.spec.scope == "project" and layer.spec.preferred and layer.spec.skipped:
                return f"{layer.spec.skipped}, and in such a folder it runs no hooks, not even yours"
        for layer in settings.active:
            if launch.mark in str(lookup(layer.taken, ("hooksConfig", "disabled"))):
                return f"{layer.spec.name} lists the hook in hooksConfig.disabled"
        return switched_off(settings, ("hooksConfig", "enabled"), by=False)

    def refusal(self, moment: Moment, reason: str) -> dict[str, Any]:
        if moment == "prompt":
            return {"decision": "deny", "reason": reason}
        return {"continue": False, "stopReason": reason}


FACET = GeminiCliGuard()
