"""MCP servers as a feature."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import ValidationError, convert

from workbench.agents import all_agents
from workbench.agents.mcp import Entry, Place, Scene, Servers
from workbench.context.mcp import drafts, editing, secrets
from workbench.context.mcp.findings import findings_of
from workbench.context.mcp.listing import Listing, Row
from workbench.context.mcp.models import Draft, Launch, ServerInfo
from workbench.context.models import ContextFeature, Reach, Shareable
from workbench.errors import ConflictError, WorkbenchError
from workbench.files.keys import digest
from workbench.files.masking import mask
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.models import Finding

if TYPE_CHECKING:
    from workbench.staging import Staging

__all__ = ["FEATURE", "McpFeature"]


class McpFeature(ContextFeature):
    """Every agent's servers. Nothing here starts one."""

    name = "mcp"
    title = "MCP servers"
    order = 3

    def servers(self, agent: str | None = None) -> list[ServerInfo]:
        """Each agent's entries, strongest first, with those that it does not start."""
        listings = [self._listing(agent)] if agent else self._listings()
        return [listing.info(row) for listing in listings for row in listing.rows]

    def find(self, agent: str, name: str, scope: str | None = None) -> str:
        """The id of the entry of that name that counts."""
        listing = self._listing(agent)
        if row := listing.named(name, scope):
            return row.id
        names = ", ".join(dict.fromkeys(mask(row.name) for row in listing.rows)) or "none"
        raise WorkbenchError(
            f"{listing.agent.name} has no {f'{scope} ' if scope else ''}server {name}. It has: {names}."
        )

    def scopes(self) -> dict[str, list[str]]:
        """For each agent that can be written, where a new server can go."""
        agents = (agent for agent in all_agents() if agent.facet(Servers) and not agent.read_only)
        return {agent.id: self._listing(agent.id).scopes() for agent in agents}

    def draft(self, server_id: str) -> tuple[Draft, str]:
        """An entry for a form, masked, and what `stage_edit` takes as `seen`."""
        listing, row = self._row(server_id)
        return drafts.shown_draft(row.name, listing.facet.read(row.written.data)), digest(repr(row.written.data))

    def launch(self, server_id: str) -> Launch:
        """Not masked: for use in this process only."""
        listing, row = self._row(server_id)
        launch = listing.launch(row.taken)
        if not (listing.server(row).command or listing.server(row).url):
            raise WorkbenchError(f"{mask(row.name)} has no command or URL of its own.")
        return launch

    def launches(self) -> list[tuple[ServerInfo, Launch]]:
        """Every server with its launch, which is not masked: for use in this process only."""
        return [(each.info(row), each.launch(row.taken)) for each in self._listings() for row in each.rows]

    def draft_launch(self, agent: str, draft: Draft, editing_id: str | None = None) -> Launch:
        """As `launch`, for a server not yet written. Masks keep what they hide in the entry being edited."""
        listing = self._listing(agent)
        row = listing.row(editing_id) if editing_id else None
        data, _, _ = editing.entry_for(
            listing, drafts.server_of(draft, listing.facet.read(row.written.data) if row else None)
        )
        return listing.launch(Entry(row.place if row else Place("user", None), draft.name, (), data))

    def stage_add(self, staging: "Staging", agent: str, scope: str, draft: dict[str, Any]) -> str:
        listing, typed = self._listing(agent, staging.files), _draft(draft)
        editing.add(staging, listing, scope, typed.name, drafts.server_of(typed))
        return f"{listing.agent.name}: add the server {typed.name}"

    def stage_edit(self, staging: "Staging", server: str, draft: dict[str, Any], seen: str | None = None) -> str:
        listing, row = self._allowed(staging, server, "edit")
        if seen not in {None, digest(repr(row.written.data))}:
            raise ConflictError(f"{row.place.file}: the entry was changed after you opened it. Nothing was written.")
        editing.edit(staging, listing, row, drafts.server_of(_draft(draft), listing.facet.read(row.written.data)))
        return _title(listing, "edit", row)

    def stage_remove(self, staging: "Staging", server: str) -> str:
        listing, row = self._allowed(staging, server, "edit")
        editing.remove(staging, listing, row)
        return _title(listing, "remove", row)

    def stage_copy(self, staging: "Staging", server: str, agent: str, scope: str, name: str | None = None) -> str:
        source, row = self._row(server, staging.files)
        target = self._listing(agent, staging.files)
        editing.copy(staging, source, row, target, (scope, name or row.name), whole=False)
        return f"{_title(source, 'copy', row)} to {target.agent.name}"

    def stage_switch(self, staging: "Staging", server: str, *, on: bool, here: bool = False) -> str:
        """With `here`, only for this project. Switching on also takes back this project's switch."""
        listing, row = self._row(server, staging.files)
        facet, actions = listing.facet, listing.info(row).actions
        if "switch here" in actions and "switch" not in actions and not here:
            here = True
            staging.notes.append(
                f"{listing.agent.name} keeps this switch for each project; the others stay as they are."
            )
        self._allowed(staging, server, "switch here" if here else "switch")
        (facet.switch_here if here else facet.switch)(listing.scene, row.written, on=on)
        if on and not here and "switch here" in actions:
            listing, row = self._row(server, staging.files)
            facet.switch_here(listing.scene, row.written, on=True)
        after, row = self._row(server, staging.files)
        if on:
            editing.note_state(staging, after, row.name, row.place.scope)
        elif not after.reason(row):
            staging.notes.append("It stays on here, because a stronger file switches it on.")
        return _title(listing, f"switch {'on' if on else 'off'}", row)

    def stage_switch_tool(self, staging: "Staging", server: str, tool: str, *, on: bool) -> str:
        listing, row = self._allowed(staging, server, "tools")
        listing.facet.switch_tool(listing.scene, row.written, tool, on=on)
        after, row = self._row(server, staging.files)
        if (tool in after.info(row).off_tools) == on:
            staging.notes.append(f"Another file may still decide about {tool}.")
        return _title(listing, f"switch {tool} {'on' if on else 'off'} in", row)

    def stage_set_shared(self, staging: "Staging", server: str, *, shared: bool) -> str:
        listing, row = self._allowed(staging, server, "shared")
        listing.scene.set_in(row.written, listing.facet.shared_key or "", shared)
        return _title(listing, "use one process for" if shared else "give each session its own process of", row)

    def stage_set_secret(self, staging: "Staging", server: str, name: str, value: str) -> str:
        listing, row = self._row(server, staging.files)
        secrets.store(staging, listing, row, name, value)
        return _title(listing, f"set {name} for", row)

    def stage_share(self, staging: "Staging", item: str) -> str:
        """`item` is a name. The user's own entry is the model, else a project's."""
        found = [(each, row) for each in self._listings(staging.files) for row in _shareable(each) if row.name == item]
        if not found:
            raise WorkbenchError(f"No agent starts a server named {item} here.")
        source, row = min(found, key=lambda pair: pair[1].from_project)
        scope = "user" if row.place.scope == "user" else "project"
        # Last first: an agent that also reads a later one's file then needs no entry of its own.
        for agent in reversed([agent for agent in self.computer.present_agents() if agent.facet(Servers)]):
            target = self._listing(agent.id, staging.files)
            if own := target.named(item):
                if reason := target.reason(own):
                    staging.notes.append(f"{agent.name} keeps its own entry. {reason}")
                continue
            try:
                # Tried apart first, so that a refusal leaves no half of an edit behind.
                trial = type(staging)(self.computer, [])
                editing.copy(trial, source, row, self._listing(agent.id, trial.files), (scope, item), whole=True)
                trial.check()
            except WorkbenchError as error:
                staging.notes.append(f"{agent.name} is left out: {str(error).rstrip('.')}.")
            else:
                editing.copy(staging, source, row, target, (scope, item), whole=True)
        return f"Share the server {item} with every agent"

    def reach(self, agents: list[str]) -> tuple[dict[str, Reach], list[Shareable]]:
        files = Workspace()
        known = {agent: self._listing(agent, files) for agent in agents if self.computer.agent(agent).facet(Servers)}
        got = {agent: {row.name for row in each.rows if not each.reason(row)} for agent, each in known.items()}
        total = len({row.name for each in known.values() for row in each.rows})
        grid = {a: Reach("counted", len(got[a]), total) if a in got else Reach("unknown") for a in agents}
        held = {agent: {row.name for row in each.rows} for agent, each in known.items() if each.scopes()}
        names = sorted({row.name for each in known.values() for row in _shareable(each) if mask(row.name) == row.name})
        offers = (Shareable(name, name, [agent for agent in held if name not in held[agent]]) for name in names)
        return grid, [offer for offer in offers if offer.missing]

    def findings(self) -> list[Finding]:
        return [*{each.id: each for listing in self._listings() for each in findings_of(listing)}.values()]

    def text_files(self, home: Home) -> list[Path]:
        """So that a broken file can be repaired. Those that only hold servers, and exist."""
        scene = Scene(home, Workspace(), {}, [])
        facets = (agent.facet(Servers) for agent in all_agents() if not agent.read_only)
        places = (place for facet in facets if facet for place in facet.places(scene) if not place.locked)
        return [*dict.fromkeys(p.file for p in places if p.file and "mcp" in p.file.name and p.file.is_file())]

    def _listing(self, agent: str, files: Workspace | None = None) -> Listing:
        return Listing(self.computer.agent(agent), self.home, files or Workspace())

    def _listings(self, files: Workspace | None = None) -> list[Listing]:
        """An agent that is not here is left out, unless it has servers in a file that no other reads."""
        files = files or Workspace()
        present = {agent.id for agent in self.computer.present_agents()}
        listings = [self._listing(agent.id, files) for agent in all_agents() if agent.facet(Servers)]
        claimed = {place.file for each in listings if each.agent.id in present for place in each.places}
        kept = []
        for each in listings:
            own = {place.file for place in (*(row.place for row in each.rows), *(p for p, _ in each.unreadable))}
            if each.agent.id in present or own - claimed:
                kept.append(each)
                claimed |= own
        return kept

    def _row(self, server_id: str, files: Workspace | None = None) -> tuple[Listing, Row]:
        listing = self._listing(server_id.partition(":")[0], files)
        return listing, listing.row(server_id)

    def _allowed(self, staging: "Staging", server_id: str, action: str) -> tuple[Listing, Row]:
        listing, row = self._row(server_id, staging.files)
        if action not in listing.info(row).actions:
            name = listing.agent.name
            lacks = {"switch here": "switch for this folder", "tools": "switches for tools", "shared": "shared flag"}
            cause = row.place.locked or f"{name} has no {lacks.get(action, action)} for it"
            cause = f"{name} is read-only here" if listing.agent.read_only else cause
            raise WorkbenchError(f"{mask(row.name)} cannot be changed that way: {cause}.")
        return listing, row


def _shareable(listing: Listing) -> list[Row]:
    return [row for row in listing.rows if not row.place.plugin and not listing.reason(row)]


def _title(listing: Listing, verb: str, row: Row) -> str:
    return f"{listing.agent.name}: {verb} the server {mask(row.name)}"


def _draft(fields: dict[str, Any]) -> Draft:
    try:
        return convert(fields, Draft)
    except ValidationError as error:
        raise WorkbenchError(f"That is not a server: {error}.") from None


FEATURE = McpFeature
