"""Zidane's model row."""

from workbench.agents.facets.model_settings import ModelRows

__all__ = ["FACET"]


class ZidaneModels(ModelRows):
    """Zidane's settings do not name the main model, which is chosen in each conversation."""

    rows = {"compactionModel": None}


FACET = ZidaneModels()
