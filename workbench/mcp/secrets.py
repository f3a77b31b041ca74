"""Store the value of a variable where an agent reads it."""

import re

from workbench.agents.facets.mcp import REFERENCE
from workbench.core.staging import Staging
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import has_mask, mask_document
from workbench.mcp import editing
from workbench.mcp.listing import Listing, Row

__all__ = ["store"]


def store(staging: Staging, listing: Listing, row: Row, name: str, value: str) -> None:
    agent, info = listing.agent, listing.info(row)
    if agent.read_only:
        raise WorkbenchError(f"{agent.name} is read-only here. Export {name} in the shell that starts it.")
    if name not in info.variables or not re.fullmatch(r"\w+", name):
        raise WorkbenchError(f"{info.name} refers to no variable {name}.")
    if not value or not value.isprintable() or has_mask(value):
        raise WorkbenchError("A secret is one line of text, typed in full.")
    if file := listing.facet.store_secret(listing.server_files, name, value):
        after = listing.again()
        if (after.facet.variables(after.server_files, row.taken) or {}).get(name) != value:
            staging.notes.append(f"{agent.name} will not take {name} from {file} here: a stronger source wins.")
        if info.from_project:
            staging.risks.append(f"A project's server gets this secret: {info.target}")
    elif info.from_project or row.place.locked:
        raise WorkbenchError(f"{agent.name} reads {name} only from its environment. Export it where you start it.")
    else:
        written = listing.facet.read(row.written.data)
        filled = written.mapped(lambda text: REFERENCE.sub(lambda f: value if f["name"] == name else f[0], text))
        editing.edit(staging, listing, row, filled)
        staging.notes.append(
            f"{agent.name} has no file for secrets, so the value takes the place of {name} in your entry."
        )
    _refuse_exposure(staging, name, value)


def _refuse_exposure(staging: Staging, name: str, value: str) -> None:
    """Refuse a secret that masking would miss in its file, since a review and the history show that file."""
    for rewrite in staging.files.rewrites():
        old, new = (mask_document(document) if document else "" for document in (rewrite.before, rewrite.after))
        if new.count(value) > old.count(value):
            raise FileError(rewrite.file, f"would show {name} in the review. Set it there by hand")
