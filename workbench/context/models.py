"""What the four kinds of context have in common, for the overview."""

from typing import TYPE_CHECKING, ClassVar, Literal

from msgspec import Struct

from workbench.features import Feature

if TYPE_CHECKING:
    from workbench.staging import Staging

__all__ = ["ContextFeature", "Reach", "Shareable"]


class Reach(Struct, frozen=True):
    """How many of the distinct items of one kind an agent gets."""

    state: Literal["counted", "no way in", "unknown"]
    got: int = 0
    total: int = 0


class Shareable(Struct, frozen=True):
    """An item that some agents lack and could get. `id` is what `stage_share` takes."""

    id: str
    name: str
    missing: list[str]


class ContextFeature(Feature):
    """One row of the overview's grid. Its findings have `page` set to its own `name`."""

    title: ClassVar[str]
    order: ClassVar[int]

    def reach(self, agents: list[str]) -> tuple[dict[str, Reach], list[Shareable]]:
        """What each of these agents gets here, and what could be shared among them."""
        raise NotImplementedError

    def stage_share(self, staging: "Staging", item: str) -> str:
        """Make one item reach every agent that is present, each by its own route. Notes name those left out."""
        raise NotImplementedError
