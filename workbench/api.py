"""The public entry. It only delegates to the Source behind it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from workbench import tables
from workbench.change import ApplyFix, Change, Plan, Request, SetText, SetValue
from workbench.computer import Computer
from workbench.errors import WorkbenchError
from workbench.home import Home
from workbench.models import Context, Finding, Outcome, Setting
from workbench.source import Source
from workbench.spend.models import Audit, Figure, ImportInfo, Query

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure as PlotlyFigure
    from pydantic import BaseModel

__all__ = ["Workbench"]


class Workbench:
    """The agents' settings and spend, as their files are now.

    Methods here give DataFrames and Changes. `source` gives the same answers as plain objects.

    Parameters
    ----------
    home
        A home folder other than your own. It is sealed: environment overrides, system-wide files
        and the keyring are ignored, and the workbench keeps its own data inside it.
    project
        The folder that an agent would be started in. By default, the working folder.

    """

    source: Source

    def __init__(self, home: str | Path | None = None, project: str | Path | None = None) -> None:
        self.source = Computer(Home.locate(home, project))

    @classmethod
    def over(cls, source: Source) -> Self:
        """A workbench in front of any Source."""
        workbench = cls.__new__(cls)
        workbench.source = source
        return workbench

    @classmethod
    def demo(cls) -> Self:
        """A throwaway home with invented agents, repositories, usage and problems."""
        from workbench.demo import temporary_demo

        return cls(*temporary_demo())

    def at(self, project: str | Path) -> Self:
        """The same home, seen from another project."""
        return self.over(self.source.at(str(project)))

    @property
    def context(self) -> Context:
        return self.source.context()

    def can(self, capability: str) -> bool:
        return capability in self.context.capabilities

    def __repr__(self) -> str:
        context = self.context
        return f"Workbench({'demo, ' if context.demo else ''}home={context.home!r}, project={context.project!r})"

    def agents(self) -> "DataFrame":
        """Each agent: where it is installed, its version and its install command."""
        return tables.agents(self.source.agents())

    def settings(self, agent: str | None = None) -> "DataFrame":
        """A row per key, of one agent or all: the value in effect, its file and line, and what it beat."""
        agents = [agent] if agent else [each.id for each in self.source.agents()]
        return tables.settings([setting for each in agents for setting in self.source.settings(each)])

    def get(self, agent: str, key: str) -> Setting:
        return self.source.setting(agent, key)

    def layers(self, agent: str) -> "DataFrame":
        """The agent's files, weakest first, with the reason for each that it skips."""
        return tables.layers(self.source.page(agent).layers)

    def search(self, query: str = "", *, changed_only: bool = False) -> "DataFrame":
        return tables.hits(self.source.search(query, changed_only=changed_only))

    def findings(self) -> "DataFrame":
        """What needs a look, worst first. Pass a row's `id` to `fix`."""
        return tables.findings(self.source.findings())

    def set(self, agent: str, key: str, value: Any, scope: str = "user") -> Change:
        return self.change([SetValue(agent, key, value, scope)])

    def unset(self, agent: str, key: str, scope: str = "user") -> Change:
        return self.change([SetValue(agent, key, scope=scope)])

    def read_text(self, file: str | Path) -> str:
        """A settings or Markdown file, with each secret as a numbered mask."""
        return self.source.read_file(str(file)).text

    def write_text(self, file: str | Path, text: str) -> Change:
        return self.change([SetText(str(file), text)])

    def fix(self, finding: Finding | str) -> Change:
        """The repair of a finding, given whole or by its id."""
        found = (
            next((f for f in self.source.findings() if f.id == finding), None) if isinstance(finding, str) else finding
        )
        if found is None or found.agent is None or found.fix is None:
            raise WorkbenchError("That finding is gone, or has no fix.")
        return self.change([ApplyFix(found.agent, found.id)])

    def change(self, requests: Iterable[Request]) -> Change:
        """Several edits, to any files, as one Change. Nothing is written until it is applied."""
        return Change(self.source.plan([*requests]), self.source.apply)

    def history(self, limit: int = 1000) -> "DataFrame":
        return tables.history(self.source.history(limit))

    def undo(self, entry: str | None = None) -> Outcome:
        """Take back the latest change, or the one with this id in `history`."""
        return self.source.undo(entry)

    def undo_change(self, entry: str | None = None) -> Change:
        """What `undo` would do, to review first."""

        def apply(_: Plan) -> Outcome:
            return self.source.undo(entry)

        return Change(self.source.undo_plan(entry), apply)

    def spend(self, by: str | Sequence[str] = "day", **filters: Any) -> "DataFrame":
        """Requests, tokens and estimated cost. `attrs` holds the totals and the notes on them.

        Parameters
        ----------
        by
            One or several of day, week, month, agent, model, project, branch, session, subagent and window.
        **filters
            `since` and `until` (days, both included), `tz`, or a value for any of the above.

        """
        from workbench.spend.frames import report_frame

        groups = [by] if isinstance(by, str) else [*by]
        return report_frame(self.source.spending.report(Query.of(**filters), groups), groups)

    def usage(self, **filters: Any) -> "DataFrame":
        """A row per billed request, oldest first. Takes the filters of `spend`."""
        from workbench.spend.frames import requests_frame

        query = Query.of(**filters)
        return requests_frame(self.source.spending.requests(query), query.tz)

    def audit(self, **filters: Any) -> Audit:
        """Today, this month and its projection, the cache's effect, the change since before, and allowances."""
        return self.source.spending.audit(Query.of(**filters))

    def cost_on(self, model: str, **filters: Any) -> Figure:
        """What the same tokens would cost on another model."""
        return self.source.spending.on_model(Query.of(**filters), model)

    def chart(self, kind: str = "time", **filters: Any) -> "PlotlyFigure":
        """A plotly figure: `time`, `tokens`, `calendar` or `conversations`."""
        from plotly.graph_objects import Figure as PlotlyFigure

        from workbench.spend.charts import chart

        return PlotlyFigure(chart(self.source.spending, kind, Query.of(**filters)))

    def export(self, file: str | Path, by: str | Sequence[str] | None = None, **filters: Any) -> Path:
        """Write `spend(by)`, or every request, to a new .csv, .json or .parquet file."""
        from workbench.spend.frames import export

        path = Path(file).expanduser().absolute()
        export(self.spend(by, **filters) if by else self.usage(**filters), path)
        return path

    def import_usage(self, file: str | Path, agent: str, **options: Any) -> ImportInfo:
        """Add a CSV or spreadsheet export of a tool without readable logs. Doing it again adds nothing twice.

        Options are `unit` (such as `credits` or `EUR`), `tz`, `day_first` and `decimal`, for what the file leaves open.
        """
        from workbench.spend.sheets import read_bytes

        return self.source.spending.import_table(str(file), read_bytes(Path(file).expanduser()), agent, **options)

    def attach(self, shape: "dict[str, Any] | type[BaseModel]", file: str | Path) -> str:
        """Treat a file with a JSON Schema or pydantic model like an agent. Returns the id to call it by."""
        from workbench.settings.custom import CustomFile

        if not isinstance(self.source, Computer):
            raise WorkbenchError("Only a file on this computer can be attached.")
        custom = CustomFile(shape, Path(file).expanduser().absolute())
        self.source.attach(custom)
        return custom.id
