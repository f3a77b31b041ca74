"""Gemini CLI's list of tools that run unasked."""

from workbench.agents.permissions import Permissions

__all__ = ["FACET"]


class GeminiPermissions(Permissions):
    """Its policy files are not read, so there are no verdicts."""

    safelist_key = ("tools", "allowed")


FACET = GeminiPermissions()
