"""Which server is meant when one is shared, since agents may use one name for different servers."""

from collections import defaultdict
from collections.abc import Iterator

from workbench.context.records import Shareable
from workbench.errors import WorkbenchError
from workbench.files.masking import mask
from workbench.mcp.listing import Listing, Row

__all__ = ["chosen", "offers"]

Held = tuple[Listing, Row]


def chosen(listings: list[Listing], item: str) -> Held:
    """The entry with that id, or else the one started server of that name."""
    for listing in listings:
        if row := next((row for row in listing.rows if row.id == item), None):
            return listing, row
    servers = _distinct(listings).get(item)
    if not servers:
        raise WorkbenchError(f"No agent starts a server named {mask(item)} here.")
    if servers[1:]:
        ids = ", ".join(row.id for _, row in servers)
        raise WorkbenchError(f"Different servers are named {mask(item)}. Give one of: {ids}.")
    return servers[0]


def offers(listings: list[Listing]) -> Iterator[Shareable]:
    """The started servers whose name some agent that can be written does not have."""
    writable = [listing for listing in listings if listing.scopes()]
    for name, servers in sorted(_distinct(listings).items()):
        missing = [listing.agent.id for listing in writable if not listing.named(name)]
        for listing, row in servers if missing and mask(name) == name else ():
            yield Shareable(row.id, f"{name}, of {listing.agent.name}" if servers[1:] else name, missing)


def _distinct(listings: list[Listing]) -> dict[str, list[Held]]:
    """One entry for each different server of a name. A project's count only where the user has none of that name."""
    by_name: dict[str, list[Held]] = defaultdict(list)
    started = [(listing, row) for listing in listings for row in listing.shareable()]
    users_names = {row.name for _, row in started if not row.from_project}
    for listing, row in started:
        is_known = any(other.server(theirs) == listing.server(row) for other, theirs in by_name[row.name])
        if not is_known and not (row.from_project and row.name in users_names):
            by_name[row.name].append((listing, row))
    return by_name
