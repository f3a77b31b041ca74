"""Skills, commands and subagents: their size, who gets them, and managing them."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from workbench import Workbench, WorkbenchError
from workbench.change import Perform
from workbench.context.skills.feature import SkillsFeature
from workbench_widgets.background import Background
from workbench_widgets.file_box import FileBox
from workbench_widgets.markup import Markup, action, chip, code, empty_state, join, plural, tabs, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.pages.skills_adding import SkillAdder
from workbench_widgets.parts import View, box, button, make, show
from workbench_widgets.session import Session
from workbench_widgets.table import Column, Table

if TYPE_CHECKING:
    from workbench.context.skills.models import Skill, Update

__all__ = ["DESTINATIONS", "SkillsPage"]

_ABOUT = (
    "A skill's description goes out with every request; its body only when the skill is used.",
    "Sizes are estimated tokens, for the agent that counts most. Click a name to read, edit, switch or remove it.",
    "Installing copies files and runs nothing. The network is used only when you search, list or check for updates.",
)
_TABS = {"Skills": {"skill"}, "Commands and prompts": {"command", "prompt"}, "Subagents": {"subagent"}}
_ADD = "Add skills"
_TONES = {"listed": "success", "on request": "info", "skipped": "warning", "shadowed": "warning"}
_REACHED = {"listed", "on request"}
_SCOPE_WORDS = {"user": "", "project": " in this project"}
_NAMED_UNUSED = 30


class SkillsPage(Page):
    """A row for each file; the one that is open shows what each agent makes of it."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        guard = self.session.guard
        self._tab, self._wants_calls = "Skills", False
        self._opened: str | None = None
        self._names: dict[str, str] = {}
        self._files: dict[str, list[Skill]] = {}
        self._updates: dict[str, Update] = {}
        header = View()
        header.draw(heading("Skills", "What each agent is offered, and what that weighs", _ABOUT))
        self.tabs = View("wb-tabs", choose=guard(self._choose))
        self.background = Background(self.session)
        self.filter = make(widgets.Text, "wb-grow", placeholder="Filter by name or description")
        self.filter.observe(guard(lambda _: self._draw_table()), "value")
        tools = box(
            "wb-fields",
            self.filter,
            button("Scan again", guard(self.refresh)),
            button("Count calls", guard(self._count_calls)),
            button("Check for updates", guard(self._check_updates)),
        )
        self.summary, self.table = View(), Table(self.session)
        self._table_box = box("wb-form", self.table)
        self.detail, self.reader = View(perform=guard(self._perform)), View(private=True)
        self.editor = FileBox(self.session)
        parts = (tools, self.summary, self._table_box, self.detail, self.reader, self.editor.widget)
        self._list_box = box("wb-form wb-skills", *parts)
        self.adder = SkillAdder(self.session, self.background)
        show(self.adder.widget, visible=False)
        self.start(header, self.tabs, self.background.widget, self._list_box, self.adder.widget)

    @property
    def _feature(self) -> SkillsFeature:
        return self.workbench.source.feature(SkillsFeature)

    def refresh(self, _: object = None) -> None:
        feature, calls = self._feature, self._wants_calls
        self._names = {agent.id: agent.name for agent in self.workbench.source.agents()}
        label = "Reading the logs…" if calls else "Counting tokens…"
        self.background.run(label, lambda _: feature.skills(calls=calls), self._take)

    def leave(self) -> None:
        self.background.cancel()

    def _count_calls(self) -> None:
        self._wants_calls = True
        self.refresh()

    def _check_updates(self) -> None:
        def take(updates: "list[Update]") -> None:
            self._updates = {each.file: each for each in updates}
            self._draw()
            changed, failed = sum(each.available for each in updates), sum(bool(each.error) for each in updates)
            said = f"Of {plural(len(updates), 'skill')} with a known origin, {changed:,} changed"
            said += f" and {failed:,} could not be checked." if failed else "."
            self.session.emit("message", "warning" if failed else "success", said)

        feature = self._feature
        self.background.run("Fetching origins…", lambda _: feature.check_updates(), take)

    def _take(self, skills: "list[Skill]") -> None:
        earlier, self._files = self._files, defaultdict(list)
        for skill in sorted(skills, key=lambda each: each.state == "not read"):
            self._files[skill.file].append(skill)
        # A mark holds only for the revision that was checked.
        self._updates = {
            file: update
            for file, update in self._updates.items()
            if file in earlier and file in self._files and earlier[file][0].revision == self._files[file][0].revision
        }
        self._draw()

    def _choose(self, tab: str) -> None:
        self._tab, self._opened = tab, None
        self._draw()

    def _draw(self) -> None:
        counts = {tab: sum(rows[0].kind in kinds for rows in self._files.values()) for tab, kinds in _TABS.items()}
        self.tabs.draw(tabs("choose", counts | ({_ADD: 0} if self.workbench.can("write") else {}), self._tab))
        show(self._list_box, visible=self._tab != _ADD)
        show(self.adder.widget, visible=self._tab == _ADD)
        self._draw_table()
        self._draw_detail()

    def _draw_table(self) -> None:
        import pandas as pd

        wanted, kinds = self.filter.value.strip().lower(), _TABS.get(self._tab, set())
        records = [
            _record(rows)
            for rows in self._files.values()
            if rows[0].kind in kinds and wanted in f"{rows[0].name} {rows[0].description}".lower()
        ]
        records.sort(key=lambda each: each["name"].lower())
        show(self._table_box, visible=bool(records))
        unused = [each["name"] for each in records if each["calls"] == 0]
        more = bool(unused[_NAMED_UNUSED:]) and f" and {len(unused) - _NAMED_UNUSED:,} more"
        never = bool(unused) and tag("p", "", tag("b", "", "Never used: "), ", ".join(unused[:_NAMED_UNUSED]), more)
        nothing = empty_state(
            "Nothing matches." if wanted else "None was found.",
            "Looked in each agent's own folders and in .agents/skills.",
        )
        self.summary.draw(never or "" if records else nothing)
        if records:
            self.table.show(pd.DataFrame(records).astype({"calls": float}), self._columns(), self._open)

    def _columns(self) -> list[Column]:
        def source(row: dict[str, Any]) -> Markup:
            update = self._updates.get(row["file"])
            mark = update and (
                chip("update", "info") if update.available else update.error and chip("unchecked", "warning")
            )
            return join([row["source"], mark], " ")

        def figure(name: str, title: str) -> Column:
            return Column(name, title, lambda row: f"{row[name]:,.0f}" if row[name] >= 0 else "–", is_number=True)

        def reach(row: dict[str, Any]) -> Markup:
            return chip(f"{row['got']} of {row['agents']}", "success" if row["got"] == row["agents"] else "")

        return [
            Column("name", "Name", lambda row: row["name"]),
            Column(
                "about", "About", lambda row: tag("span", "wb-muted wb-skill-about", row["about"], title=row["about"])
            ),
            Column("source", "Source", source),
            figure("description_tokens", "Description"),
            figure("body_tokens", "Body"),
            *[figure("calls", "Calls")] * self._wants_calls,
            Column("got", "Agents", reach, is_number=True),
        ]

    def _open(self, row: dict[str, Any]) -> None:
        self._opened = row["file"]
        self._draw_detail()
        self.detail.reveal(".wb-skill-title")

    def _draw_detail(self) -> None:
        rows, short = self._files.get(self._opened or ""), self.session.short
        self.reader.draw("")
        if not rows:
            self.detail.draw("")
            self.editor.open(None)
            return
        skill, update = rows[0], self._updates.get(rows[0].file)
        origin = skill.origin and tag(
            "p", "", "From ", code(short(skill.origin)), ", taken at ", code((skill.revision or "")[:7])
        )
        parts = [
            tag("h2", "wb-skill-title", skill.name, " ", tag("span", "wb-muted", short(skill.file))),
            origin,
            update and update.error and tag("p", "wb-note wb-warning", short(update.error)),
            tag("div", "wb-skill-actions", *self._actions(rows, update)),
            tag("div", "wb-card", *map(self._agent_item, rows)),
        ]
        self.detail.draw(join(parts))
        try:
            self.editor.open(skill.file)
        except WorkbenchError:
            self.editor.open(None)
            self.reader.draw(tag("div", "wb-diff", tag("pre", "", tag("div", "", self._feature.text(skill.file)))))

    def _button(self, label: str, name: str, given: dict[str, Any], classes: str = "") -> Markup | None:
        can_write = self.workbench.can("write")
        return action("perform", [name, given], f"wb-button {classes}", label) if can_write else None

    def _actions(self, rows: "list[Skill]", update: "Update | None") -> list[object]:
        named = {"skill": rows[0].file}
        return [
            update
            and update.available
            and self._button("Update…", "update", named | {"revision": update.revision}, "wb-primary"),
            rows[-1].state == "not read" and self._button("Share with every agent…", "share", {"item": rows[0].file}),
            rows[0].scope in {"user", "project"} and self._button("Remove…", "remove", named),
        ]

    def _agent_item(self, skill: "Skill") -> Markup:
        on, given = skill.state == "off", {"skill": skill.file, "agent": skill.agent}
        switches = (
            self._button(f"Switch {'on' if on else 'off'}{words}", "switch", given | {"on": on, "scope": scope})
            for scope, words in _SCOPE_WORDS.items()
            if scope in skill.switch_scopes
        )
        sizes = f"{skill.description_tokens:,} + {plural(skill.body_tokens, 'token')}"
        said = join(
            [self.session.short(skill.reason or sizes), skill.calls is not None and plural(skill.calls, "call")], " · "
        )
        name = tag("b", "", self._names.get(skill.agent, skill.agent))
        about = tag("div", "wb-grow", name, " ", tag("span", "wb-muted", said))
        return tag("div", "wb-item", chip(skill.state, _TONES.get(skill.state, "")), about, *switches)

    def _perform(self, request: list[Any]) -> None:
        name, given = request
        self.session.emit("review", self.workbench.change([Perform("skills", name, given)]), name.capitalize())


def _record(rows: "list[Skill]") -> dict[str, Any]:
    first, calls = rows[0], [each.calls for each in rows if each.calls is not None]
    reading = [each for each in rows if each.state != "not read"] or rows
    return {
        "name": first.name,
        "about": first.description,
        "source": f"plugin {first.plugin}" if first.plugin else first.scope,
        "description_tokens": max(each.description_tokens for each in reading),
        "body_tokens": max(each.body_tokens for each in reading),
        "calls": sum(calls) if calls else None,
        "got": sum(each.state in _REACHED for each in rows),
        "agents": len(rows),
        "file": first.file,
    }


DESTINATIONS = [Destination("skills", "Skills", "Context", 30, SkillsPage, "skills")]
