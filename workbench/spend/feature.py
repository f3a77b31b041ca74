"""The user's own prices, as a settings document."""

from workbench.agents.contract import Agent
from workbench.features import Feature
from workbench.spend.own_prices import PRICES

__all__ = ["FEATURE"]


class Spend(Feature):
    """Spend itself is asked of `source.spending`."""

    name = "spend"

    def documents(self) -> list[Agent]:
        return [PRICES]


FEATURE = Spend
