"""The profile as a feature."""

from typing import TYPE_CHECKING, Any

from workbench.agents.contract import Agent
from workbench.core.change import SetValue
from workbench.core.feature import Feature
from workbench.errors import WorkbenchError
from workbench.files.workspace import Workspace
from workbench.profile import spaces
from workbench.profile.document import PROFILE
from workbench.profile.environments import Environment, environments
from workbench.profile.presets import PRESETS

if TYPE_CHECKING:
    from workbench.core.staging import Staging

__all__ = ["FEATURE", "ProfileFeature"]


class ProfileFeature(Feature):
    """Spaces, presets, and what this computer can run."""

    name = "profile"

    def documents(self) -> list[Agent]:
        return [PROFILE]

    def spaces(self) -> list[spaces.SpaceInfo]:
        return spaces.listed(self._own(Workspace()))

    def environments(self) -> list[Environment]:
        return environments(self.home)

    def interface(self, pending: list[SetValue] | None = None) -> dict[str, Any]:
        """The Interface tab's values, as they would be with the pending edits."""
        from workbench.core.staging import Staging

        staging = Staging(self.computer, [])
        for request in pending or ():
            staging.set_value(request)
        stack = staging.stack(PROFILE.id)
        rows = (stack.schema.at(("interface",)) or {})["properties"]
        return {key: row.get("default") for key, row in rows.items()} | dict(stack.merged.get("interface", {}))

    def stage_add_space(self, staging: "Staging", name: str) -> str:
        return _stage(staging, spaces.adding(self._own(staging.files), name), "add a space")

    def stage_move_space(self, staging: "Staging", space: str, by: int) -> str:
        return _stage(staging, spaces.moving(self._own(staging.files), space, by), "reorder the spaces")

    def stage_use_space(self, staging: "Staging", space: str) -> str:
        return _stage(staging, spaces.using(self._own(staging.files), space), f"use the space {space}")

    def stage_delete_space(self, staging: "Staging", space: str) -> str:
        return _stage(staging, spaces.deleting(self._own(staging.files), space), f"delete the space {space}")

    def stage_use_preset(self, staging: "Staging", preset: str, scope: str = "user") -> str:
        """The preset's rows are removed, so that none of them goes on beating it."""
        if preset not in PRESETS:
            raise WorkbenchError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
        removals = [SetValue(PROFILE.id, f"interface.{key}", scope=scope) for key in PRESETS[preset]]
        return _stage(
            staging, [SetValue(PROFILE.id, "interface.preset", preset, scope), *removals], f"use the {preset} preset"
        )

    def _own(self, files: Workspace) -> dict[str, Any]:
        from workbench.agents.layers import load_stack

        return load_stack(PROFILE, self.home, files).layers[0].written


def _stage(staging: "Staging", requests: list[SetValue], title: str) -> str:
    for request in requests:
        staging.set_value(request)
    return f"{PROFILE.name}: {title}"


FEATURE = ProfileFeature
