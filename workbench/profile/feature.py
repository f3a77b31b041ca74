"""The profile as a feature."""

from workbench.agents.contract import Agent
from workbench.features import Feature
from workbench.profile.document import PROFILE

__all__ = ["FEATURE", "ProfileFeature"]


class ProfileFeature(Feature):
    """Spaces, presets, and what this computer can run."""

    name = "profile"

    def documents(self) -> list[Agent]:
        return [PROFILE]


FEATURE = ProfileFeature
