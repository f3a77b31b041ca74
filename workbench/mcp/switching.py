"""Switch a server on or off, in the way that its agent has for it."""

from workbench.core.staging import Staging
from workbench.mcp.editing import note_state
from workbench.mcp.listing import Listing, Row

__all__ = ["switch", "switch_all_named"]


def switch(staging: Staging, listing: Listing, row: Row, *, on: bool, here: bool = False) -> None:
    facet, actions, agent = listing.facet, listing.info(row).actions, listing.agent.name
    if "switch here" in actions and "switch" not in actions and not here:
        here = True
        staging.notes.append(f"{agent} keeps this switch for each project; other projects stay as they are.")
    listing.require(row, "switch here" if here else "switch")
    (facet.switch_here if here else facet.switch)(listing.server_files, row.written, on=on)
    after = listing.again()
    if on and not here and "switch here" in actions:
        facet.switch_here(after.server_files, _now(after, row).written, on=True)
        after = after.again()
    if on:
        note_state(staging, after, row.name, row.place.scope)
    elif not after.reason(_now(after, row)):
        staging.notes.append(f"It stays on here for {agent}, because a stronger file switches it on.")


def _now(listing: Listing, row: Row) -> Row:
    """Find a row again after a switch, which may have left it as no more than a switch on a weaker entry."""
    return listing.named(row.name, row.place.scope) or listing.named(row.name) or row


def switch_all_named(staging: Staging, listing: Listing, name: str, *, on: bool) -> None:
    """Switch every entry of a name, since a weaker one takes the place of one that is off, here or elsewhere."""
    for server_id in [row.id for row in listing.all_named(name)]:
        row = next((namesake for namesake in listing.all_named(name) if namesake.id == server_id), None)
        if row is None or row.fault or row.place.skipped or (row.beaten_by and row.place.locked):
            continue
        is_off = listing.off(row)
        # One that is off only in this folder still has to be switched off for the others.
        if is_off if on else not is_off or "switch" in listing.info(row).actions:
            switch(staging, listing, row, on=on)
            listing = listing.again()
