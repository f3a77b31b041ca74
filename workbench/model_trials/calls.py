"""The call that tries a model against Zed's rules."""

from typing import TYPE_CHECKING

from workbench.core.calls import Calls

if TYPE_CHECKING:
    from workbench.model_trials.service import ModelTrial

__all__ = ["ModelTrialCalls"]


class ModelTrialCalls(Calls):
    """What an agent's settings would do with one model."""

    def try_model(self, model: str | None = None, threshold: str | int | None = None) -> "ModelTrial":
        """When Zed compacts a provider/model, and which of its `model_parameters` wins."""
        return self.services.model_trials.trial(model, threshold)
