"""Calls about models and their endpoints."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.agents.facets.model_settings import ListedModel
from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change
from workbench.model_catalog.records import Model, ModelDetails, ModelTest
from workbench.model_catalog.service import PROMPT_SECONDS

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["ModelCalls"]


class ModelCalls(Calls):
    """Calls that list, price and test models. A model is named provider/model, and a connection provider/name."""

    def models(
        self, text: str = "", provider: str | None = None, source: str | None = None, agent: str | None = None
    ) -> "DataFrame":
        """Search the models, or those that `agent` can name. `source` is discovered, settings or price list."""
        return tables.frame_of(self.services.model_catalog.matching(text, provider, source, agent), Model)

    def model_details(self, model: str) -> ModelDetails:
        """Give a model's limits, its rates, and what your typical request would cost."""
        return self.services.model_catalog.details(model)

    def discover_models(self, connection: str) -> "DataFrame":
        """Ask a saved connection for its models, and keep the list."""
        return tables.frame_of(self.services.model_catalog.discover(connection), ListedModel)

    def test_model(self, model: str, timeout: float = PROMPT_SECONDS) -> ModelTest:
        """Send one tiny prompt, which the provider may bill."""
        return self.services.model_catalog.test(model, timeout)

    def test_model_row(self, agent: str, key: str, timeout: float = PROMPT_SECONDS) -> list[ModelTest]:
        """Test the models that a setting names, or the one that it falls back to."""
        return self.services.model_catalog.test_row(agent, key, timeout=timeout)

    def connect_models(
        self, connection: str, *agents: str, models: Sequence[str] = (), context: int | None = None
    ) -> Change:
        """Write a local or compatible connection into agents. `context` is for models whose window is unknown."""
        names = [models] if isinstance(models, str) else [*models]
        return self.change([self.services.model_catalog.stage_connect.request(connection, [*agents], names, context)])
