"""Which skills Zed finds."""

import re

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Found, Root, Skills, in_project

__all__ = ["FACET"]

_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*")
_LISTING_BYTES = 50 * 1024


class ZedSkills(Skills):
    """Zed searches only the shared folders, one level deep, and has no switch for a skill."""

    def roots(self, surroundings: Surroundings) -> list[Root]:
        return [*in_project(surroundings.home, SHARED), Root(surroundings.home.path / SHARED, "user")]

    def fault(self, found: Found) -> str | None:
        is_valid = _NAME.fullmatch(found.label) and found.label == found.stem
        wrong_name = "Its name must be its folder's, in lower-case letters, digits and single hyphens."
        return found.definition.flaw() or (None if is_valid else wrong_name)

    def is_on_request(self, surroundings: Surroundings, found: Found) -> bool:  # noqa: ARG002
        return found.definition.is_manual

    def listing(self, surroundings: Surroundings, listed: list[Found]) -> str:
        return super().listing(surroundings, listed).encode(errors="replace")[:_LISTING_BYTES].decode(errors="ignore")


FACET = ZedSkills()
