"""What an adapter tells about settings whose effect depends on the model."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from workbench.agents.facets import Facet
from workbench.agents.layers import Stack
from workbench.shared.remark import Remark

__all__ = ["ModelRules", "ModelSettings"]


class ModelSettings(NamedTuple):
    """The settings that decide compaction and parameters for one model, which is written provider/model."""

    model: str | None
    compacts: bool
    threshold: Any
    parameters: list[Any]


class ModelRules(Facet, ABC):
    """When a conversation is compacted, and which parameters a model gets."""

    module = "model_rules"
    threshold_key: ClassVar[str]
    parameters_key: ClassVar[str]

    @abstractmethod
    def settings(self, stack: Stack) -> ModelSettings: ...

    @abstractmethod
    def window(self, stack: Stack, model: str) -> int | None:
        """The context window that the user's settings give a model."""

    @abstractmethod
    def compaction(self, settings: ModelSettings, window: int | None) -> tuple[int | None, Remark]:
        """Say at how many tokens a conversation is compacted, as a number and in words."""

    @abstractmethod
    def parameters(self, settings: ModelSettings) -> tuple[int | None, Remark]:
        """Say which entry of the parameters wins, as a number counted from 1 and in words."""
