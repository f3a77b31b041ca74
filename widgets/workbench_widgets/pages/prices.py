"""The user's own prices, aliases and subscriptions."""

from workbench import Workbench
from workbench.models import SettingsPage
from workbench_widgets.markup import Markup, code
from workbench_widgets.page import Destination, heading
from workbench_widgets.pages.agent import AgentPage
from workbench_widgets.session import Session

__all__ = ["DESTINATIONS", "PricesPage"]


class PricesPage(AgentPage):
    """The same form as an agent's, over the workbench's own file."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner, "prices")

    def header(self, page: SettingsPage) -> Markup:
        return heading(page.agent.name, code(self.session.short(page.layers[0].file)), page.about)


DESTINATIONS = [Destination("prices", "Prices", "Audit", 20, PricesPage, "write")]
