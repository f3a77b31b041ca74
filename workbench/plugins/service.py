"""Every agent's plugins and extensions, and the changes to them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from workbench.agents import all_agents
from workbench.agents.contract import Agent
from workbench.agents.facets.plugins import Plugin, Plugins
from workbench.agents.facets.skills import Skills
from workbench.context.records import ContextFeature, Reach, Shareable, finding, origin_findings
from workbench.core.declaring import action, served
from workbench.core.records import Finding
from workbench.errors import WorkbenchError
from workbench.files.disk import is_file, real_path
from workbench.files.keys import digest
from workbench.files.masking import MASK, mask, unmask
from workbench.plugins.describing import brings, checked_value, option_row, summary
from workbench.plugins.origins import Record, plugin_origins
from workbench.plugins.records import Offers, PluginRow, Target

if TYPE_CHECKING:
    from workbench.core.staging import Staging
    from workbench.plugins.installing import Installer

__all__ = ["PluginsService"]

_KEY_LENGTH = 8


def _key(plugin: Plugin) -> str:
    return digest([plugin.id, plugin.scope, str(plugin.place), str(plugin.folder)])[:_KEY_LENGTH]


class PluginsService(ContextFeature):
    """Wherever a method takes a `name`, a row's `key` does too."""

    name = "plugins"
    title = "Plugins"
    order = 4

    @served
    def targets(self) -> list[Target]:
        """The agents here that have plugins."""
        present = {agent.id for agent in self.computer.present_agents()}
        return [
            Target(
                agent.id, agent.name, kinds, [*facet.shelves(self.home, kinds[0])] if kinds else [], facet.no_install
            )
            for agent in all_agents()
            if (facet := agent.facet(Plugins)) and (agent.id in present or self._found(agent, alone=True))
            for kinds in [[each.kind for each in facet.formats]]
        ]

    @served
    def rows(self, agent: str | None = None) -> list[PluginRow]:
        records = plugin_origins(self.home).known()
        agents = [self._facet(agent)[0]] if agent else [self.computer.agent(each.agent) for each in self.targets()]
        return [self._row(each, plugin, records) for each in agents for plugin in self._found(each)]

    @served
    def total(self) -> int:
        """How many distinct names there are."""
        return len({each.name for agent in all_agents() for each in self._found(agent, alone=True)})

    @served
    def row(self, agent: str, name: str) -> PluginRow:
        return self._row(self.computer.agent(agent), self._find(agent, name), plugin_origins(self.home).known())

    @served
    def offers(self, agent: str, source: str) -> Offers:
        """What a source holds for an agent. This uses the network, unless it is a folder."""
        from workbench.plugins.sources import candidates, open_source

        facet = self._taking_new(agent)[1]
        tree = open_source(source, self.home)
        offers = (candidate.offer for candidate in candidates(tree, facet.formats))
        return Offers(tree.revision, sorted(offers, key=lambda offer: bool(offer.problem)))

    @served
    def latest(self, agent: str, source: str | None, name: str | None = None) -> str | None:
        """Fetch a source, or else the origin of a plugin, and give its revision for a change to be held to."""
        from workbench.plugins.sources import open_source

        origin = self._origin(agent, self._find(agent, name), source)[0] if name else source
        return open_source(origin or "", self.home).revision

    def reach(self, agents: list[str]) -> tuple[dict[str, Reach], list[Shareable]]:
        adapters = [*map(self.computer.agent, agents)]
        found = {agent.id: self._found(agent) for agent in adapters if agent.facet(Plugins)}
        total = len({each.name for plugins in found.values() for each in plugins})
        reached = {
            agent: Reach("counted", len({each.name for each in plugins if each.enabled and not each.broken}), total)
            for agent, plugins in found.items()
        }
        return {a.id: reached.get(a.id) or Reach("unknown" if a.read_only else "no way in") for a in adapters}, []

    def findings(self) -> list[Finding]:
        found = origin_findings(self.name, plugin_origins(self.home))
        for agent in all_agents():
            for plugin in self._found(agent, alone=True):
                unset = [e.key for e in plugin.options if e.required and not e.locked and e.value is e.default is None]
                lacking = f"needs a value for {', '.join(unset)}." if unset and plugin.enabled else None
                if problem := f"does not load. {plugin.broken}" if plugin.broken and plugin.enabled else lacking:
                    # A finding's file is one that can be opened, so a folder is named in the message instead.
                    file = plugin.place if plugin.place and is_file(plugin.place) else None
                    where = f" in {plugin.place}" if plugin.place and not file else ""
                    message = mask(f"The {plugin.kind} {plugin.id}{where} {problem}")
                    found.append(finding(self.name, agent.id, file, message, key=_key(plugin)))
        return found

    @action
    def stage_share(self, staging: "Staging", item: str) -> str:  # noqa: ARG002
        raise WorkbenchError(f"Agents differ in their plugin formats. Install {item} for each one that it supports.")

    @action
    def stage_switch(self, staging: "Staging", agent: str, name: str, *, on: bool, scope: str | None = None) -> str:
        (adapter, facet), plugin = self._facet(agent), self._find(agent, name)
        if on and (reason := plugin.broken or plugin.held):
            raise WorkbenchError(mask(f"{plugin.id} cannot be switched on. {reason}"))
        scope = scope or (plugin.scope if plugin.scope != "managed" else "user")
        if facet.per_project and scope not in {"user", "project", "local"}:
            raise WorkbenchError(f"There is no scope {scope!r}. Choose user or project.")
        if facet.per_project and scope != "user" and not self.home.has_project:
            raise WorkbenchError("Name a project first.")
        facet.switch(staging, plugin, scope, on=on)
        if on and not plugin.enabled:
            brought = summary(brings(plugin)) or "nothing that is known"
            staging.risks.append(mask(f"{adapter.name} will run {plugin.id} with your rights. It brings {brought}."))
        return f"{adapter.name}: switch {mask(plugin.id)} {'on' if on else 'off'}"

    @action
    def stage_configure(self, staging: "Staging", agent: str, name: str, values: dict[str, Any]) -> str:
        """None unsets an option."""
        (adapter, facet), plugin = self._facet(agent), self._find(agent, name)
        options = {each.key: each for each in plugin.options}
        for key, value in values.items():
            if key not in options:
                raise WorkbenchError(f"{plugin.id} has no option {mask(key)}. It has {', '.join(options) or 'none'}.")
            if (option := options[key]).locked:
                raise WorkbenchError(f"{key} cannot be set here. {option.locked}")
            if value != MASK:
                wanted = UNSET if value is None else checked_value(option, unmask(value, option.value, (key,)))
                facet.set_option(staging, plugin, option, wanted)
        return f"{adapter.name}: set options of {plugin.id}"

    @action
    def stage_install(
        self, staging: "Staging", *, agent: str, source: str, revision: str | None, picks: list[str], scope: str
    ) -> str:
        from workbench.plugins.sources import open_source

        with self._for_one_agent(staging, agent):
            return self._installer(staging, agent).install(open_source(source, self.home, revision), picks, scope)

    @action
    def stage_update(self, staging: "Staging", agent: str, name: str, source: str | None, revision: str | None) -> str:
        """With a `source`, that becomes its origin."""
        from workbench.plugins.sources import open_source

        plugin, installer = self._find(agent, name), self._installer(staging, agent)
        origin, place = self._origin(agent, plugin, source)
        with self._for_one_agent(staging, agent):
            installer.replace(open_source(origin, self.home, revision), plugin, place)
        self._note_other_readers(staging, agent, place)
        return f"{installer.agent.name}: {'change the origin of' if source else 'update'} {plugin.id}"

    @action
    def stage_create(self, staging: "Staging", agent: str, name: str, kind: str | None, scope: str) -> str:
        with self._for_one_agent(staging, agent):
            return self._installer(staging, agent).create(name, kind, scope)

    @action
    def stage_remove(self, staging: "Staging", agent: str, name: str) -> str:
        (adapter, facet), plugin = self._facet(agent), self._find(agent, name)
        with self._for_one_agent(staging, agent):
            facet.remove(staging, plugin)
        if place := self._place(facet, plugin):
            plugin_origins(self.home).stage(staging.files, str(place), None)
            self._note_other_readers(staging, agent, place)
        staging.risks.append(mask(f"{plugin.id} is uninstalled from {adapter.name}. Undo brings it back."))
        return f"{adapter.name}: remove {mask(plugin.id)}"

    @contextmanager
    def _for_one_agent(self, staging: "Staging", agent: str) -> Iterator[None]:
        """The skills in the folders that are staged within do not reach other agents that search there."""
        from workbench.skills.of_plugins import keep_from
        from workbench.skills.survey import Survey

        earlier = {swap.path for swap in staging.swaps}
        yield
        survey, swaps = Survey(self.computer), [swap for swap in staging.swaps if swap.path not in earlier]
        for other in self.computer.present_agents():
            if other.id != agent and other.facet(Skills):
                keep_from(survey, other, swaps, staging)

    def _facet(self, agent: str) -> tuple[Agent, Plugins]:
        adapter = self.computer.agent(agent)
        if facet := adapter.facet(Plugins):
            return adapter, facet
        raise WorkbenchError(f"{adapter.name} has no plugins that are known here.")

    def _installer(self, staging: "Staging", agent: str) -> "Installer":
        from workbench.plugins.installing import Installer

        return Installer(staging, *self._taking_new(agent))

    def _taking_new(self, agent: str) -> tuple[Agent, Plugins]:
        adapter, facet = self._facet(agent)
        if not facet.formats:
            raise WorkbenchError(f"{adapter.name} takes no new plugin here. {facet.no_install}")
        return adapter, facet

    def _found(self, agent: Agent, *, alone: bool = False) -> list[Plugin]:
        """`alone` leaves out what an absent agent would make of a shared folder."""
        facet = agent.facet(Plugins)
        if facet is None:
            return []
        stack = self.computer.stack(agent.id)
        plugins = facet.installed(self.home, stack.merged)
        if alone and not any(layer.exists for layer in stack.layers):
            return [each for each in plugins if not (each.broken and each.place and ".agents" in each.place.parts)]
        return plugins

    def _find(self, agent: str, name: str) -> Plugin:
        adapter = self._facet(agent)[0]
        plugins = self._found(adapter)
        matching = [each for each in plugins if name in {each.id, each.name, _key(each)}]
        if not matching:
            names = ", ".join(each.id for each in plugins) or "none"
            raise WorkbenchError(mask(f"{adapter.name} has no plugin {name}. It has {names}."))
        if matching[1:]:
            keys = ", ".join(f"{_key(each)} ({each.scope} {each.kind} {each.id})" for each in matching)
            raise WorkbenchError(mask(f"Several are named {name}. Use one of {keys}."))
        return matching[0]

    def _place(self, facet: Plugins, plugin: Plugin) -> Path | None:
        """Its folder; for one that is only listed in a file, where a copy of ours is or would go."""
        if plugin.place == plugin.folder or plugin.managed:
            return plugin.place
        shelf = facet.shelves(self.home, plugin.kind).get(plugin.scope)
        if plugin.folder and plugin.folder.parent == shelf:
            return plugin.folder
        return shelf and shelf / plugin.name.removeprefix("@").replace("/", "-")

    def _origin(self, agent: str, plugin: Plugin, source: str | None) -> tuple[str, Path]:
        place = self._place(self._facet(agent)[1], plugin)
        if plugin.managed or place is None:
            raise WorkbenchError(f"{plugin.id} cannot be replaced here. {plugin.managed or ''}".strip())
        record = plugin_origins(self.home).known().get(str(place))
        if origin := source or (record.source if record else plugin.origin):
            return origin, place
        raise WorkbenchError(f"It is not known where {plugin.id} came from. Give it an origin.")

    def _note_other_readers(self, staging: "Staging", agent: str, place: Path) -> None:
        real = real_path(place.parent) / place.name
        for other in self.computer.present_agents():
            folders = (each.folder for each in self._found(other) if each.enabled and not each.broken)
            if other.id != agent and any(folder and real in (folder, real_path(folder)) for folder in folders):
                staging.notes.append(f"{other.name} loads the same folder.")

    def _row(self, agent: Agent, plugin: Plugin, records: dict[str, Record]) -> PluginRow:
        facet = self._facet(agent.id)[1]
        record = records.get(str(self._place(facet, plugin)))
        return PluginRow(
            agent=agent.id,
            name=mask(plugin.id),
            kind=plugin.kind,
            scope=plugin.scope,
            state="broken" if plugin.broken else "held" if plugin.held else "on" if plugin.enabled else "off",
            reason=mask(plugin.broken or plugin.held),
            version=mask(plugin.version),
            description=mask(plugin.description),
            brings=mask(brings(plugin)),
            path=str(path) if (path := plugin.folder or plugin.place) else None,
            origin=mask(record.source if record else plugin.origin),
            revision=record.revision if record else None,
            key=_key(plugin),
            no_switch=facet.no_switch,
            per_project=facet.per_project,
            no_update=mask(plugin.managed),
            options=[*map(option_row, plugin.options)],
        )
