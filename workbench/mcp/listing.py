"""One agent's servers, read by its own rules."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from workbench.agents.contract import Agent
from workbench.agents.facets.mcp import REFERENCE, Server, Servers, spelled
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.layers import load_stack
from workbench.errors import FileError, WorkbenchError
from workbench.files.keys import digest
from workbench.files.masking import mask
from workbench.files.secrets.readable import readable_command
from workbench.files.store import JsonStore
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.mcp.records import Launch, ServerInfo

__all__ = ["Listing", "Row", "readable_target", "server_origins", "target_of"]


def server_origins(home: Home) -> JsonStore[dict[str, str]]:
    """Origins are kept by the digest of a `target_of`, so that a copy has the same, and a changed entry has none."""
    return JsonStore(home.data / "server-origins.json", "servers", dict[str, str])


def target_of(server: Server) -> str:
    """The command line or URL, masked."""
    shown = server.mapped(spelled)
    if shown.transport != "stdio":
        return str(mask(shown.url))
    words = mask([shown.command, *shown.args])
    return " ".join(shlex.quote(word) if not word or " " in word else word for word in words)


def readable_target(server: Server) -> str:
    """Give the command line or URL of someone else's server, for the person who is asked to run it."""
    shown = server.mapped(spelled)
    return readable_command([shown.command, *shown.args] if shown.transport == "stdio" else [shown.url])


@dataclass(repr=False)
class Row:
    """An entry as `written`, and as the agent takes it once others of that name are merged in."""

    written: ServerEntry
    taken: ServerEntry
    id: str = ""
    fault: str | None = None
    beaten_by: "Row | None" = None
    overlays: list[ServerEntry] = field(default_factory=list)
    from_project: bool = False

    @property
    def name(self) -> str:
        return self.written.name

    @property
    def place(self) -> Place:
        return self.written.place


class Listing:
    """It sees what is staged in `files` at the time it is made."""

    def __init__(self, agent: Agent, home: Home, files: Workspace) -> None:
        facet = agent.facet(Servers)
        if facet is None:
            raise WorkbenchError(f"Where {agent.name} keeps its MCP servers is not known.")
        stack = load_stack(agent, home, files)
        self.agent, self.facet = agent, facet
        self.scene = ServerFiles(
            home, files, stack.merged, [replace(each.spec, skipped=each.inactive) for each in stack.layers]
        )
        self.unreadable: list[tuple[Place, FileError]] = []
        self.places = [*facet.places(self.scene), *self._plugin_places()]
        self.rows = [row for place in self.places for row in self._rows_in(place)]
        self._by_name: dict[str, list[Row]] = {}
        self._rank()

    def again(self) -> "Listing":
        """With what has been staged since."""
        return Listing(self.agent, self.scene.home, self.scene.files)

    def _plugin_places(self) -> Iterator[Place]:
        for plugin in active_plugins(self.agent, self.scene.home, self.scene.settings):
            locked = f"it comes with the plugin {plugin.name}"
            yield Place(plugin.scope, plugin.servers_file, locked=locked, plugin=plugin.name, inline=plugin.servers)

    def _rows_in(self, place: Place) -> list[Row]:
        file = place.file if place.inline is None else None
        try:
            entries = [*self.facet.entries(place, self.scene.root(file) if file else {})]
        except FileError as error:
            self.unreadable.append((place, error))
            return []
        document = self.scene.files.document(file) if file and self.facet.is_strict_json and entries else None
        quirks = document.quirks if document else {}
        void = next(
            (FileError(file, f"has {q}", line) for q, line in quirks.items() if q in self.agent.rejected_quirks), None
        )
        if self.facet.one_fault_voids_file and file and not void:
            faults = ((entry, self.facet.fault(entry)) for entry in entries)
            void = next((FileError(file, f"has a bad entry, {mask(e.name)}") for e, fault in faults if fault), None)
        if void:
            self.unreadable.append((place, void))
            entries = [replace(each, place=replace(place, skipped=f"it {void.cause}")) for each in entries]
        home = self.scene.home
        theirs = place.scope not in {"user", "local", "managed", "system", "system defaults", "custom"}
        theirs = theirs or bool(place.file and home.in_project(place.file))
        return [Row(entry, entry, from_project=theirs) for entry in entries]

    def _rank(self) -> None:
        rivals: dict[tuple[str | None, str], list[Row]] = {}
        for row in self.rows:
            if not row.place.skipped and not self.facet.yields(row.written):
                rivals.setdefault((row.place.plugin, row.name), []).append(row)
        for rows in rivals.values():
            winner = next((row for row in rows if not self.facet.is_overlay(row.written)), rows[-1])
            others = [row for row in rows if row is not winner]
            for row in others:
                row.beaten_by = winner
                if self.facet.is_overlay(row.written):
                    winner.overlays.append(row.written)
            if self.facet.merges and others:
                winner.taken = replace(winner.written, data=reduce(_merged, (row.written.data for row in rows[::-1])))
                is_altered = self.facet.read(winner.taken.data) != self.facet.read(winner.written.data)
                winner.from_project |= is_altered and any(row.from_project for row in others)
        self.rows = [row for row in self.rows if not (row.beaten_by and self.facet.is_overlay(row.written))]
        ids: set[str] = set()
        for row in self.rows:
            row.fault = self.facet.fault(row.taken)
            row.id = f"{self.agent.id}:{row.place.plugin or row.place.scope}:{mask(row.name, certain=True)}"
            while row.id in ids:
                row.id += "'"
            ids.add(row.id)
            self._by_name.setdefault(row.name, []).append(row)

    def server(self, row: Row) -> Server:
        return self.facet.read(row.taken.data)

    def off(self, row: Row) -> str | None:
        return self.facet.off(self.scene, row.taken)

    def reason(self, row: Row) -> str | None:
        """Why the agent does not start it here."""
        if row.fault:
            return row.fault
        if row.place.skipped:
            return f"Its file is not loaded: {row.place.skipped.rstrip('.')}."
        if row.beaten_by:
            return f"The entry in {row.beaten_by.place.file} wins."
        if off := self.off(row) or self.facet.holds_all(self.scene):
            return off
        missing = self.launch(row.taken).missing if self.facet.when_unset == "left out" else []
        return f"It is left out until {', '.join(missing)} is set." if missing else None

    @cached_property
    def _project_variables(self) -> set[str]:
        return self.facet.project_variables(self.scene)

    @cached_property
    def _origins(self) -> dict[str, str]:
        return server_origins(self.scene.home).known()

    def launch(self, entry: ServerEntry) -> Launch:
        server, constants = self.facet.read(entry.data), self.facet.constants(self.scene.home)
        references = server.references()
        known = self.facet.variables(self.scene, entry) if references else {}
        values = {**(known or {}), **constants}
        used = {found["name"]: values[found["name"]] for found in references if values.get(found["name"])}
        unset = (found["name"] for found in references if found["name"] not in used and found["fallback"] is None)

        def fill(found: Any) -> str:
            fallback = found["fallback"]
            if fallback is None:
                fallback = "" if self.facet.when_unset == "empty" else spelled(found[0])
            return str(used.get(found["name"], fallback))

        filled = server.mapped(lambda text: REFERENCE.sub(fill, text))
        # What a repository fills in is as much its command as what it writes out.
        steered = {name: value for name, value in used.items() if name in self._project_variables}
        return Launch(
            filled.transport,
            filled.command,
            filled.args,
            filled.env,
            str(self.scene.home.expand(filled.cwd)),
            filled.url,
            filled.headers,
            missing=[] if known is None else [*dict.fromkeys(unset)],
            fingerprint=digest([repr(entry.data), steered]),
            written=server,
            secrets=[value for name, value in used.items() if name not in constants],
        )

    def info(self, row: Row) -> ServerInfo:
        facet, server, reason = self.facet, self.server(row), self.reason(row)
        has_address, target = bool(server.command or server.url), target_of(server)
        names = dict.fromkeys(found["name"] for found in server.references())
        only, off = facet.tools(self.scene, row.taken)
        actions = set() if self.agent.read_only else facet.actions(self.scene, row.written)
        actions |= {"copy"} if has_address else set()
        actions |= set() if self.agent.read_only or row.place.locked else {"edit"}
        return ServerInfo(
            id=row.id,
            agent=self.agent.id,
            name=mask(row.name, certain=True),
            scope=row.place.scope,
            file=str(row.place.file) if row.place.file else None,
            transport=server.transport if has_address else "stdio",
            target=target,
            env=[*mask(server.env)],
            headers=[*mask(server.headers)],
            enabled=reason is None,
            reason=reason,
            shared=facet.is_shared(self.scene, row.taken),
            from_project=row.from_project or bool(names and names.keys() & self._project_variables),
            up_front=facet.up_front(self.scene, row.taken),
            plugin=row.place.plugin,
            variables=[name for name in names if name not in facet.constants(self.scene.home)],
            missing=self.launch(row.taken).missing if names else [],
            only_tools=only,
            off_tools=off,
            actions=sorted(actions),
            checked=not self.agent.read_only,
            origin=self._origins.get(digest(target)) if self._origins else None,
        )

    def require(self, row: Row, action: str) -> None:
        if action not in self.info(row).actions:
            name = self.agent.name
            lacks = {"switch here": "switch for this folder", "tools": "switches for tools", "shared": "shared flag"}
            cause = row.place.locked or f"{name} has no {lacks.get(action, action)} for it"
            cause = f"{name} is read-only here" if self.agent.read_only else cause
            raise WorkbenchError(f"{mask(row.name)} cannot be changed that way: {cause}.")

    def row(self, server_id: str) -> Row:
        for row in self.rows:
            if row.id == server_id:
                return row
        raise WorkbenchError(f"{self.agent.name} has no server {server_id.partition(':')[2]} here.")

    def all_named(self, name: str, scope: str | None = None) -> list[Row]:
        return [row for row in self._by_name.get(name, ()) if scope in {None, row.place.scope}]

    def named(self, name: str, scope: str | None = None) -> Row | None:
        """The entry that counts, or else the strongest."""
        return min(self.all_named(name, scope), key=lambda row: bool(row.place.skipped or row.beaten_by), default=None)

    def shareable(self) -> list[Row]:
        """Those that it starts, apart from its plugins'."""
        return [row for row in self.rows if not row.place.plugin and not self.reason(row)]

    def scopes(self) -> list[str]:
        """Where a new server can go."""
        open_to = {place.scope for place in self.places if place.preferred and not place.locked}
        return [] if self.agent.read_only else [each for each in ("user", "project", "local") if each in open_to]


def _merged(weaker: Any, stronger: Any) -> Any:
    if isinstance(weaker, dict) and isinstance(stronger, dict):
        return weaker | {key: _merged(weaker.get(key), value) for key, value in stronger.items()}
    return stronger
