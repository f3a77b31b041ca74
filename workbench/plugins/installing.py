"""Stage a plugin's files into an agent's folder: new, or in the place of an older copy."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.agents.contract import Agent
from workbench.agents.facets.plugins import Arrival, Plugin, Plugins
from workbench.context.fetching import as_it_is
from workbench.core.staging import Staging
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask
from workbench.files.swaps import File, Folder
from workbench.plugins.describing import summary, what_it_runs
from workbench.plugins.origins import Record, content_digest, plugin_origins
from workbench.plugins.sources import Candidate, Tree, candidates, folder_name, try_out

__all__ = ["Installer"]

_SHORT_REVISION = 12


@dataclass(frozen=True)
class Installer:
    """One agent's part of one change."""

    staging: Staging
    agent: Agent
    facet: Plugins

    def create(self, name: str, kind: str | None, scope: str) -> str:
        layout = next((form for form in self.facet.formats if kind in {None, form.kind}), None)
        if layout is None:
            raise WorkbenchError(f"{self.agent.name} takes no new {kind or 'plugin'} here. {self.facet.no_install}")
        files = Folder({path: File(text.encode()) for path, text in layout.template(folder_name(name)).items()})
        plugin = replace(try_out(layout, folder_name(name), files)[0], scope=scope)
        if plugin.broken:
            raise WorkbenchError(f"{self.agent.name} would not load {name!r}. {plugin.broken}")
        place = self._free_place(plugin)
        self.facet.install(self.staging, Arrival(plugin, files), place)
        plugin_origins(self.staging.home).stage(self.staging.files, str(place), None)
        return f"{self.agent.name}: create {layout.kind} {name}"

    def install(self, tree: Tree, picks: list[str], scope: str) -> str:
        """Install the picked plugins of a source. One that fails does not stop the rest."""
        found = [*candidates(tree, self.facet.formats)]
        done, failures = [], []
        for pick in picks or [self._only(tree, found)]:
            try:
                chosen = self._pick(tree, found, pick)
                plugin = replace(chosen.plugin, scope=scope)
                self._put(tree, chosen, plugin, self._free_place(plugin), None)
                done.append(plugin.name)
            except WorkbenchError as error:
                failures.append(str(error))
        if not done:
            raise WorkbenchError(" ".join(failures))
        self.staging.failures += [f"Not installed: {failure}" for failure in failures]
        return f"{self.agent.name}: install {', '.join(done)}"

    def replace(self, tree: Tree, old: Plugin, place: Path) -> None:
        """Put a source's copy in the place of a plugin. Nothing is staged unless the new copy would load."""
        record = plugin_origins(self.staging.home).known().get(str(place))
        found = [*candidates(tree, tuple(layout for layout in self.facet.formats if layout.kind == old.kind))]
        same_path = [new for new in found if record and (record.source, record.path) == (tree.address, new.path)]
        # A copy that does not load may not have told its name.
        is_nameless = len(same_path) == 1 and same_path[0].offer.problem
        known = next((new.offer.id for new in same_path if is_nameless or new.plugin.name == old.name), None)
        chosen = self._pick(tree, found, known or old.name)
        if os.path.lexists(place) and place not in (old.place, old.folder):
            raise FileError(place, "is in the way")
        self._put(tree, chosen, replace(chosen.plugin, scope=old.scope), place, old)
        present = as_it_is(place)
        if self._replaces(place) and not (record and present and content_digest(present) == record.content):
            self.staging.risks.append(f"Any edits of yours in {place} are replaced. Undo brings them back.")

    def _replaces(self, place: Path) -> bool:
        return any(swap.before and swap.path.name == place.name for swap in self.staging.swaps)

    def _only(self, tree: Tree, found: list[Candidate]) -> str:
        working = _usable(found)
        if len(working) != 1:
            advice = " Name those to install." if working else ""
            raise WorkbenchError(self._contents(tree, working) + advice)
        return working[0].offer.id

    def _contents(self, tree: Tree, found: list[Candidate]) -> str:
        names = ", ".join(candidate.plugin.name for candidate in found) or f"nothing that {self.agent.name} loads"
        return f"{mask(tree.address)} holds {names}."

    def _pick(self, tree: Tree, found: list[Candidate], pick: str) -> Candidate:
        matching = [candidate for candidate in found if pick in {candidate.offer.id, candidate.plugin.name}]
        working = [candidate for candidate in matching if not candidate.offer.problem]
        if not matching:
            raise WorkbenchError(f"{pick} is not there: {self._contents(tree, _usable(found))}")
        if not working:
            raise WorkbenchError(f"{matching[0].plugin.name} would not load. {matching[0].offer.problem}")
        if working[1:]:
            ids = ", ".join(candidate.offer.id for candidate in working)
            raise WorkbenchError(f"Several are named {pick}. Pick from {ids}.")
        return working[0]

    def _free_place(self, plugin: Plugin) -> Path:
        staging = self.staging
        shelf = self.facet.shelves(staging.home, plugin.kind).get(plugin.scope)
        if shelf is None:
            raise WorkbenchError(
                f"{self.agent.name} takes no {plugin.scope} {plugin.kind} here. {self.facet.no_install}"
            )
        place = shelf / folder_name(plugin.name)
        present = self.facet.installed(staging.home, staging.stack(self.agent.id).merged)
        if any((other.name, other.kind, other.scope) == (plugin.name, plugin.kind, plugin.scope) for other in present):
            raise WorkbenchError(f"{plugin.name} is installed already. Update it, or change its origin.")
        if os.path.lexists(place) or any(swap.path.name == place.name for swap in staging.swaps):
            raise WorkbenchError(f"{place} is taken.")
        return place

    def _put(self, tree: Tree, chosen: Candidate, plugin: Plugin, place: Path, old: Plugin | None) -> None:
        staging, files = self.staging, chosen.files(tree)
        before = len(staging.swaps), staging.files.rewrites()
        package = None if chosen.path or chosen.listed else tree.package
        self.facet.install(staging, Arrival(plugin, files, old, tree.revision is not None, package), place)
        if before != (len(staging.swaps), staging.files.rewrites()):
            at = f" at {tree.revision[:_SHORT_REVISION]}" if tree.revision else ""
            runs = "".join(f" {sentence}" for sentence in what_it_runs(plugin))
            staging.risks.append(
                f"{self.agent.name} will run {plugin.name}, from {mask(tree.address)}{at}, with your rights. "
                f"It brings {summary(chosen.offer.brings) or 'nothing that is known'}.{runs}"
            )
            staging.notes += tree.notes(chosen.path)
            if _lacks_packages(files) and any(swap.path.name == place.name for swap in staging.swaps):
                staging.notes.append(f"{plugin.name} depends on other packages, which are not installed with it.")
        record = Record(tree.address, chosen.path, tree.revision, content_digest(files))
        plugin_origins(staging.home).stage(staging.files, str(place), record)


def _usable(found: list[Candidate]) -> list[Candidate]:
    """Give the candidates that would load; or all, if none would."""
    return [candidate for candidate in found if not candidate.offer.problem] or found


def _lacks_packages(folder: Folder) -> bool:
    package = folder.files.get("package.json", File(b""))
    return b'"dependencies"' in package.content and not any(name.startswith("node_modules/") for name in folder.files)
