"""The Source that is one snapshot."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, cast

from workbench.context.instructions.models import InstructionPart
from workbench.context.mcp.models import ServerInfo
from workbench.context.skills.models import Skill
from workbench.errors import WorkbenchError
from workbench.features import AnyFeature
from workbench.models import AgentInfo, Context, Finding, HistoryEntry, SearchHit, Setting, SettingsPage
from workbench.profile.drift.models import Comparison, Todo
from workbench.settings.search import search
from workbench.snapshots.archive import Snapshot
from workbench.spend.models import Query, Report
from workbench.spend.spending import Books, Spending

if TYPE_CHECKING:
    from workbench.snapshots.team import Team

__all__ = ["Frozen", "ReadOnly"]

_CAPABILITIES = frozenset({"spend", "profile", "drift", "instructions", "skills", "mcp", "snapshot", "team"})


class ReadOnly:
    """What no snapshot can do."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise WorkbenchError("A snapshot is read-only, and holds no files. Do that on the computer that it came from.")

    at = read_value = update_schema = read_file = plan = apply = undo_plan = undo = _refuse

    def projects(self) -> list[str]:
        return []

    def files(self) -> dict[str, bool]:
        return {}

    def history(self, limit: int) -> list[HistoryEntry]:  # noqa: ARG002
        return []


class Frozen(ReadOnly):
    """It answers as the computer did, as far as the snapshot holds."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def context(self) -> Context:
        manifest = self.snapshot.manifest
        host = f"Snapshot: {manifest.person} on {manifest.machine}, {manifest.as_of:%Y-%m-%d}"
        return Context(host, "~", manifest.project, manifest.demo, _CAPABILITIES)

    def feature(self, kind: type[AnyFeature]) -> AnyFeature:
        return cast("AnyFeature", _Answers(self.snapshot, kind.name))

    @cached_property
    def spending(self) -> "_FrozenSpending":
        return _FrozenSpending(self.snapshot)

    def agents(self) -> list[AgentInfo]:
        return [page.agent for page in self.snapshot.settings.agents]

    def _pages(self) -> list[SettingsPage]:
        return [*self.snapshot.settings.agents, self.snapshot.settings.profile]

    def page(self, agent: str) -> SettingsPage:
        pages = {page.agent.id: page for page in self._pages()}
        if agent not in pages:
            raise WorkbenchError(f"This snapshot has no {agent!r}. Choose from: {', '.join(pages)}.")
        return pages[agent]

    def settings(self, agent: str) -> list[Setting]:
        return self.page(agent).settings

    def setting(self, agent: str, key: str) -> Setting:
        if found := next((each for each in self.settings(agent) if each.key == key), None):
            return found
        raise WorkbenchError(f"This snapshot has no row {key} for {agent}.")

    def search(self, query: str, *, changed_only: bool) -> list[SearchHit]:
        return search((each for page in self._pages() for each in page.settings), query, changed_only=changed_only)

    def findings(self) -> list[Finding]:
        return self.snapshot.inventory.findings


class _FrozenSpending(Spending):
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def books(self, *, fresh: bool) -> Books:  # noqa: ARG002
        return self._snapshot.books

    @cached_property
    def team(self) -> "Team":
        from workbench.snapshots.team import Team

        return Team([self._snapshot])

    def report(self, query: Query, by: Sequence[str]) -> Report:
        if {"person", "machine"}.isdisjoint([*by, *query.where]):
            return super().report(query, by)
        return self.team.spending.report(query, by)


class _Answers:
    """Stands in for every feature, with the methods whose answers a snapshot holds."""

    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self._snapshot, self._name = snapshot, name

    def __getattr__(self, name: str) -> NoReturn:
        raise WorkbenchError("A snapshot does not hold that: it has names, sizes and hashes, but no text or commands.")

    def compare(
        self, repositories: Sequence[str] | None = None, agents: Sequence[str] | None = None
    ) -> list[Comparison]:
        rows = (each for each in self._snapshot.inventory.drift if not agents or each.agent in agents)
        return [each for each in rows if not repositories or each.repository in repositories]

    def checklist(self) -> list[Todo]:
        return self._snapshot.inventory.checklist

    def findings(self) -> list[Finding]:
        return [each for each in self._snapshot.inventory.findings if each.page == self._name]

    def interface(self, pending: object = None) -> dict[str, Any]:  # noqa: ARG002
        rows = (
            (*row.key.split(".", 1), row.value) for row in self._snapshot.settings.profile.settings if "." in row.key
        )
        return {key: value for tab, key, value in rows if tab == "interface"}

    def agents(self) -> dict[str, str]:
        return {page.agent.id: page.agent.name for page in self._snapshot.settings.agents if page.agent.present}

    def parts(self, agents: list[str], *, cost: bool = False) -> list[InstructionPart]:  # noqa: ARG002
        return [each for each in self._snapshot.inventory.instructions if each.agent in agents]

    def total(self) -> int:
        inventory = self._snapshot.inventory
        skills = {each.file for each in inventory.skills if each.kind == "skill"}
        return len(skills if self._name == "skills" else {each.name for each in inventory.servers})

    def skills(self, agent: str | None = None, *, calls: bool = False) -> list[Skill]:  # noqa: ARG002
        return [each for each in self._snapshot.inventory.skills if agent in {None, each.agent}]

    def servers(self, agent: str | None = None) -> list[ServerInfo]:
        return [each for each in self._snapshot.inventory.servers if agent in {None, each.agent}]
