"""Stage a server's entry: new, changed, removed, or in another agent's dialect."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from workbench.agents.mcp import REFERENCE, Place, Server, reference, spelled
from workbench.context.mcp.drafts import check_name, is_reference, patched, typed
from workbench.context.mcp.listing import Listing, Row, target_of
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import holds_secret, mask

if TYPE_CHECKING:
    from workbench.staging import Staging

__all__ = ["add", "copy", "edit", "entry_for", "note_state", "remove"]

_TRANSPORTS = {"stdio": "stdio", "http": "streamable HTTP", "sse": "SSE"}


def entry_for(listing: Listing, server: Server) -> tuple[dict[str, Any], list[str], list[str]]:
    """The entry in this agent's dialect, what is lost, and the references that it will not fill in."""
    facet, agent, lost = listing.facet, listing.agent.name, []
    if server.transport not in facet.transports:
        raise WorkbenchError(f"{agent} does not take {_TRANSPORTS[server.transport]} servers.")
    if server.cwd and not facet.has_cwd:
        server = replace(server, cwd="")
        lost.append("its working folder")
    if not facet.has_fallbacks:
        lost += [f"the fallback of {found['name']}" for found in server.references() if found["fallback"] is not None]
        server = server.mapped(lambda text: REFERENCE.sub(lambda found: reference(found["name"]), text))
    fitted, unfilled = facet.fit(server)
    lost += [f"passing on {name} by name" for name in server.env.keys() - fitted.env.keys()]
    data = facet.write(fitted)
    understood = {found["name"] for found in facet.read(data).references()}
    unfilled += [found["name"] for found in fitted.references() if found["name"] not in understood]
    return data, lost, [*dict.fromkeys(unfilled)]


def _refuse_unfilled(listing: Listing, names: list[str]) -> None:
    if names:
        raise WorkbenchError(f"{listing.agent.name} cannot fill in {mask(', '.join(names))} there.")


def _secrets(server: Server, *, certain: bool) -> bool:
    plain = server.mapped(spelled)
    data = {"command": [plain.command, *plain.args], "env": plain.env, "url": plain.url, "headers": plain.headers}
    return holds_secret(data, certain=certain)


def _refuse_secret(place: Place, server: Server, *, certain: bool = True) -> None:
    if place.scope == "project" and _secrets(server, certain=certain):
        cause = "is usually committed, so no secret is written into it. Use ${NAME}, or the user scope"
        raise FileError(place.file, cause)


def _free_place(listing: Listing, scope: str, name: str) -> Place:
    check_name(name)
    agent, scopes = listing.agent.name, listing.scopes()
    if not scopes:
        raise WorkbenchError(f"{agent} is read-only here.")
    if scope not in scopes:
        raise WorkbenchError(f"{agent} has no {scope} file for servers here. Choose from: {', '.join(scopes)}.")
    if any(row.name == name and row.place.scope == scope and not row.place.locked for row in listing.rows):
        raise WorkbenchError(f"{agent} already has a {scope} server named {name}. Edit it, or choose another name.")
    places = [place for place in listing.places if place.scope == scope and not place.locked]
    in_use = (row.place for row in listing.rows if row.place.is_settings and row.place in places)
    return next((place for place in in_use if not place.skipped), None) or next(p for p in places if p.preferred)


def _put(staging: "Staging", listing: Listing, place: Place, name: str, data: dict[str, Any]) -> Listing:
    assert place.file  # noqa: S101
    for unreadable, error in listing.unreadable:
        if unreadable.file == place.file:
            raise error
    listing.facet.add(listing.scene, place.file, place, name, data)
    after = Listing(listing.agent, staging.home, staging.files)
    row = after.named(name, place.scope)
    if row and row.fault:
        raise FileError(place.file, f"cannot take {name}. {row.fault}")
    if (server := listing.facet.read(data)).command:
        staging.risks.append(f"{listing.agent.name} will run this command: {target_of(server)}")
    return after


def note_state(staging: "Staging", listing: Listing, name: str, scope: str) -> None:
    """Say what would still keep a server from working."""
    if row := listing.named(name, scope):
        info = listing.info(row)
        if info.reason:
            staging.notes.append(f"{listing.agent.name} will not start {info.name} here. {info.reason}")
        elif info.missing:
            staging.notes.append(f"{info.name} needs {', '.join(info.missing)}, not yet set for {listing.agent.name}.")


def _note_lost(staging: "Staging", listing: Listing, lost: list[str]) -> None:
    if lost:
        staging.notes.append(f"Not carried to {listing.agent.name}: {', '.join(dict.fromkeys(lost))}.")


def add(staging: "Staging", listing: Listing, scope: str, name: str, server: Server) -> None:
    place = _free_place(listing, scope, name)
    _refuse_secret(place, server)
    data, lost, unfilled = entry_for(listing, server)
    _refuse_unfilled(listing, unfilled)
    _note_lost(staging, listing, lost)
    note_state(staging, _put(staging, listing, place, name, data), name, scope)


def edit(staging: "Staging", listing: Listing, row: Row, server: Server) -> None:
    facet, entry = listing.facet, row.written
    assert entry.place.file  # noqa: S101
    old = typed(facet.read(entry.data))
    before, _, was_unfilled = entry_for(listing, old)
    after, lost, unfilled = entry_for(listing, server)
    _refuse_unfilled(listing, [name for name in unfilled if name not in was_unfilled])
    _refuse_secret(entry.place, server.mapped(lambda text: "" if text in old.texts() else text))
    _note_lost(staging, listing, lost)
    data = patched(entry.data, before, after)
    if (old.transport, old.url) != (server.transport, server.url):
        data = {key: value for key, value in data.items() if key not in facet.address_keys or key in after}
        data |= {key: after[key] for key in facet.address_keys if key in after}
    listing.scene.put(entry.place.file, entry.path, data)
    # A folder's switch may repeat the address.
    if any(each.data.get("enabled") is False and each.data.keys() & {"command", "url"} for each in row.overlays):
        facet.switch_here(listing.scene, entry, on=True)
        facet.switch_here(listing.scene, replace(entry, data=data), on=False)
    if server.command and server != old:
        staging.risks.append(f"{listing.agent.name} will run this command: {target_of(server)}")
    note_state(staging, Listing(listing.agent, staging.home, staging.files), row.name, row.place.scope)


def remove(staging: "Staging", listing: Listing, row: Row) -> None:
    beaten = next((each for each in listing.rows if each.beaten_by is row), None)
    # Left alone, an overlay would be half an entry, which can stop the agent.
    for entry in (row.written, *([] if beaten else row.overlays)):
        if entry.place.file and not entry.place.locked:
            listing.scene.put(entry.place.file, entry.path, UNSET if entry.path else [])
    if beaten:
        staging.notes.append(f"The entry of that name in {beaten.place.file} takes its place.")


def _without_literals(server: Server, name: str) -> tuple[Server, list[str]]:
    """What may be secret in env and headers becomes a reference."""
    variables = []

    def hidden(kind: str, key: str, text: str) -> str:
        if is_reference(text) or not holds_secret(spelled(text), (kind, key)):
            return text
        variables.append(key if kind == "env" else re.sub(r"\W", "_", f"{name}_{key}").upper())
        return ("Bearer " if text.startswith("Bearer ") else "") + reference(variables[-1])

    env = {key: hidden("env", key, text) for key, text in server.env.items()}
    headers = {key: hidden("headers", key, text) for key, text in server.headers.items()}
    return replace(server, env=env, headers=headers), variables


def _extras(source: Listing, row: Row, target: Listing, data: dict[str, Any]) -> Iterator[str]:
    """Add the options that the target has keys for, and name the rest."""
    theirs, ours, entry = source.facet, target.facet, row.taken
    known = {*theirs.address_keys, *theirs.other_keys, *(theirs.tool_keys or ()), theirs.enabled_key, theirs.shared_key}
    for key, value in entry.data.items():
        if theirs is ours and key not in known and not holds_secret(value, (key,)):
            data.setdefault(key, value)
        elif key not in known and not (key == "cwd" and theirs.has_cwd):
            yield mask(key, certain=True)
    only, off = theirs.tools(source.scene, entry)
    options = (
        (only, ours.tool_keys and ours.tool_keys[0], "its list of the only tools to offer"),
        (off or None, ours.tool_keys and ours.tool_keys[1], f"the switches of its tools ({', '.join(off)} will be on)"),
        (entry.data.get(theirs.shared_key or "") is True or None, ours.shared_key, "the shared flag"),
        (False if entry.data.get(theirs.enabled_key or "") is False else None, ours.enabled_key, "being switched off"),
    )
    for value, target_key, what in options:
        if value is not None and target_key:
            data[target_key] = value
        elif value is not None:
            yield what


def copy(staging: "Staging", source: Listing, row: Row, target: Listing, into: tuple[str, str], *, whole: bool) -> None:
    """`into` is a scope and a name. With `whole`, refuse a copy whose references would stay as text."""
    scope, name = into
    place, constants = _free_place(target, scope, name), source.facet.constants(staging.home)
    server = source.server(row).mapped(lambda text: REFERENCE.sub(lambda f: constants.get(f["name"], f[0]), text))
    if not (server.command or server.url):
        raise WorkbenchError(f"{mask(row.name)} has no command or URL to copy.")
    variables: list[str] = []
    if scope == "project" and row.place.scope != "project":
        server, variables = _without_literals(server, name)
    _refuse_secret(place, server, certain=row.place.scope == "project")
    data, lost, unfilled = entry_for(target, server)
    _refuse_unfilled(target, unfilled if whole else [])
    lost += [*_extras(source, row, target, data), *(f"filling in {mask(each)} (it stays as text)" for each in unfilled)]
    after = _put(staging, target, place, name, data)
    _note_lost(staging, target, lost)
    if variables:
        staging.notes.append(f"A project's file gets no secret, so it refers to {', '.join(variables)} instead.")
    if source.info(row).from_project and scope != "project":
        staging.risks.append(f"{name} comes from a project's files, and becomes one of your own: {target_of(server)}")
    note_state(staging, after, name, scope)
