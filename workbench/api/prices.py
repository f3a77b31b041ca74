"""Updates of the list prices."""

from typing import TYPE_CHECKING

from workbench.core.calls import Calls

if TYPE_CHECKING:
    from workbench.spend.feature import Spend
    from workbench.spend.price_lists import PriceUpdate

__all__ = ["PriceCalls"]


class PriceCalls(Calls):
    """Your own prices are settings, under `prices`; these calls are about the list."""

    def update_prices(self, url: str | None = None) -> "PriceUpdate":
        """Download the latest list prices from the makers of genai-prices, or from a mirror at `url`, and keep them."""
        return self._prices.update_prices(url)

    def forget_price_update(self) -> None:
        """Go back to the prices that were installed with genai-prices."""
        self._prices.forget_price_update()

    @property
    def _prices(self) -> "Spend":
        from workbench.spend.feature import Spend

        return self.source.feature(Spend)
