"""What needs a look among one agent's servers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from workbench.context.mcp.listing import Listing
from workbench.files import git
from workbench.files.keys import digest
from workbench.files.masking import document_secrets
from workbench.files.spans import line_at
from workbench.models import Finding

__all__ = ["findings_of"]


def _finding(
    listing: Listing, severity: Literal["error", "warning"], file: Path | None, line: int | None, message: str
) -> Finding:
    identity = digest([listing.agent.id, str(file), line, message])
    return Finding(severity, listing.agent.id, str(file) if file else None, line, message, id=identity, page="mcp")


def findings_of(listing: Listing) -> Iterator[Finding]:
    agent, files = listing.agent, listing.scene.files
    for place, error in listing.unreadable:
        if not place.is_settings:
            yield _finding(
                listing, "error", place.file, error.line, f"{agent.name} gets no server from it: it {error.cause}."
            )
    for row in (row for row in listing.rows if not row.place.skipped):
        info, file, winner = listing.info(row), row.place.file, row.beaten_by
        said = []
        if row.fault and not winner:
            said.append(f"{agent.name} cannot start {info.name}. {row.fault}")
        if winner and listing.server(winner) != listing.server(row):
            said.append(f"{agent.name} has two different servers named {info.name}. {info.reason}")
        if info.missing and not winner and not listing.facet.off(listing.scene, row.taken):
            said.append(f"{info.name} needs {', '.join(info.missing)}, not set for {agent.name}.")
        for message in said:
            document = files.document(file) if file and not row.place.plugin else None
            yield _finding(listing, "warning", file, document.line_of(row.written.path) if document else None, message)
    yield from _tracked_secrets(listing)


def _tracked_secrets(listing: Listing) -> Iterator[Finding]:
    files = listing.scene.files
    for file in {row.place.file for row in listing.rows if row.from_project and not row.place.is_settings}:
        document = files.document(file) if file else None
        secrets = document_secrets(document, certain=True) if document else []
        if file and document and secrets and git.is_tracked(file):
            message = "A secret is written out in a file that git tracks. Replace it at its issuer, and remove it here."
            for line in sorted({line_at(document.text, start) for start, _ in secrets}):
                yield _finding(listing, "error", file, line, message)
