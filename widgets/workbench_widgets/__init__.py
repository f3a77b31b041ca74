"""The Agent Workbench window, and each of its pages on its own."""

from workbench_widgets.app import App
from workbench_widgets.pages.agent import AgentPage
from workbench_widgets.pages.editor import EditorPage
from workbench_widgets.pages.history import HistoryPage
from workbench_widgets.pages.overview import OverviewPage
from workbench_widgets.pages.prices import PricesPage
from workbench_widgets.pages.settings_form import SettingsForm
from workbench_widgets.pages.spending import SpendingPage

__all__ = [
    "AgentPage",
    "App",
    "EditorPage",
    "HistoryPage",
    "OverviewPage",
    "PricesPage",
    "SettingsForm",
    "SpendingPage",
]
