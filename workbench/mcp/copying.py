"""One agent's server in the dialect of another."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.agents.facets.mcp import REFERENCE, Server, reference, spelled
from workbench.core.staging import Staging
from workbench.errors import WorkbenchError
from workbench.files.keys import keys_at
from workbench.files.masking import holds_secret, mask
from workbench.mcp import editing
from workbench.mcp.drafts import is_reference
from workbench.mcp.listing import Listing, Row, readable_target

__all__ = ["copy_of", "stage_copy"]


def stage_copy(
    staging: Staging, source: Listing, row: Row, target: Listing, into: tuple[str, str], *, whole: bool
) -> None:
    """Stage a copy, which is off if the server is. With `whole`, refuse a copy that cannot be off."""
    scope, name = into
    editing.stage_additions(staging, target, [copy_of(source, row, target, into, whole=whole)])
    after, agent = target.again(), target.agent.name
    if not source.off(row) or (copy := after.named(name, scope)) is None or after.off(copy):
        return
    facet = after.facet
    actions = facet.actions(after.server_files, copy.written)
    if not actions & {"switch", "switch here"}:
        if whole:
            raise WorkbenchError(f"{agent} has no switch, and would start a server that is off.")
        staging.risks.append(f"{mask(row.name)} is off in {source.agent.name}, but {agent} has no switch for it.")
        return
    # These switches go by name.
    if any(not target.off(namesake) for namesake in target.all_named(name)):
        raise WorkbenchError(f"{agent} would switch off its other {name} with this one. Choose another name.")
    is_everywhere = "switch here" not in actions or (scope == "user" and "switch" in actions)
    (facet.switch if is_everywhere else facet.switch_here)(after.server_files, copy.written, on=False)
    editing.note_state(staging, after.again(), name, scope)


def copy_of(source: Listing, row: Row, target: Listing, into: tuple[str, str], *, whole: bool) -> editing.Addition:
    """Make the copy for `into`, a scope and a name. With `whole`, refuse one whose references would stay as text."""
    scope, name = into
    place, constants = editing.free_place(target, scope, name), source.facet.constants(source.home)
    server = source.server(row).mapped(lambda text: REFERENCE.sub(lambda f: constants.get(f["name"], f[0]), text))
    if not (server.command or server.url):
        raise WorkbenchError(f"{mask(row.name)} has no command or URL to copy.")
    variables: list[str] = []
    if scope == "project" and row.place.scope != "project":
        server, variables = _without_literals(server, name)
    editing.refuse_secret(place, server, certain=row.place.scope == "project")
    data, lost, unfilled = editing.entry_for(target, server)
    editing.refuse_unfilled(target, unfilled if whole else [])
    lost += [*_unknown_options(source, row, target, data), *_switches(source, row, target, data)]
    lost += [f"filling in {mask(variable)} (it stays as text)" for variable in unfilled]
    copy = editing.addition(target, place, name, data, lost)
    if variables:
        copy.notes.append(f"A project's file gets no secret, so it refers to {', '.join(variables)} instead.")
    if source.info(row).from_project and scope != "project":
        copy.risks.append(
            f"{name} comes from a project's files, and becomes one of your own: {readable_target(server)}"
        )
    return copy


def _without_literals(server: Server, name: str) -> tuple[Server, list[str]]:
    """Turn the named values that may be secret into references, and give the variables that they refer to."""
    variables = []

    def hidden(kind: str, key: str, text: str) -> str:
        is_public = kind == "oauth" and key != "client_secret"
        if is_public or is_reference(text) or not holds_secret(spelled(text), (kind, key)):
            return text
        variables.append(key if kind == "env" else re.sub(r"\W", "_", f"{name}_{key}").upper())
        return ("Bearer " if text.startswith("Bearer ") else "") + reference(variables[-1])

    env = {key: hidden("env", key, text) for key, text in server.env.items()}
    headers = {key: hidden("headers", key, text) for key, text in server.headers.items()}
    oauth = {key: hidden("oauth", key, text) for key, text in server.oauth.items()}
    return replace(server, env=env, headers=headers, oauth=oauth), variables


def _unknown_options(source: Listing, row: Row, target: Listing, data: dict[str, Any]) -> Iterator[str]:
    """Carry the options that we do not know into `data` if the agent is the same, and name those that are lost."""
    facet, entry = source.facet, row.taken.data
    rewritten = facet.write(source.server(row))
    known = {*facet.address_keys, *facet.other_keys, *(facet.tool_keys or ()), facet.enabled_key, facet.shared_key}
    options = [(entry, data, key) for key in entry if key not in known and key not in rewritten]
    for key in keys_at(entry, ("oauth",)) if "oauth" in rewritten else ():
        options += [] if key in rewritten["oauth"] else [(entry["oauth"], data.get("oauth", {}), key)]
    for theirs, ours, key in options:
        if facet is target.facet and not holds_secret(theirs[key], (key,)):
            ours.setdefault(key, theirs[key])
        else:
            yield mask(key, certain=True)


def _switches(source: Listing, row: Row, target: Listing, data: dict[str, Any]) -> Iterator[str]:
    """Carry into `data` the switches that the target has keys for, and name the rest."""
    theirs, ours, entry = source.facet, target.facet, row.taken
    only, off = theirs.tools(source.server_files, entry)
    switches = (
        (only, ours.tool_keys and ours.tool_keys[0], "its list of the only tools to offer"),
        (off or None, ours.tool_keys and ours.tool_keys[1], f"the switches of its tools ({', '.join(off)} will be on)"),
        (theirs.is_shared(source.server_files, entry) or None, ours.shared_key, "the shared flag"),
    )
    if ours.enabled_key and source.off(row):
        data[ours.enabled_key] = False
    for value, key, what in switches:
        if value is not None and key:
            data[key] = value
        elif value is not None:
            yield what
