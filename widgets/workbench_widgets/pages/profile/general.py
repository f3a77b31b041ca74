"""The General tab, with its list of spaces."""

from typing import Any

import ipywidgets as widgets

from workbench import Workbench
from workbench.core.change import Perform
from workbench.profile.document import DEFAULT_SPACE, SPACE_KEYS
from workbench.profile.spaces import SpaceInfo
from workbench_widgets.markup import Markup, action, chip, join, tag
from workbench_widgets.pages.profile.tab import ProfilePage
from workbench_widgets.parts import View, box, button, make, show
from workbench_widgets.row_list import RowList
from workbench_widgets.session import Session

__all__ = ["GeneralPage"]


class GeneralPage(ProfilePage):
    """The spaces show under the Spaces section."""

    def __init__(self, owner: Workbench | Session) -> None:
        self._edited: str | None = None
        super().__init__(owner, "general")

    def lay_out(self) -> list[widgets.Widget]:
        guard = self.session.guard
        self.spaces = View(edit=guard(self._edit), perform=guard(lambda given: self._perform(*given)))
        self.new_name = make(widgets.Text, "wb-text", placeholder="Name of a new space", tooltip="Name of a new space")
        adder = box("wb-fields", self.new_name, button("Add space", guard(self._add)))
        self.editor = RowList(self.session)
        self._panel = box("wb-form", self.spaces, self.editor.widget, adder)
        self.form.on_section = self._draw_spaces
        return [self.form.widget, self._panel]

    def refresh(self, target: str | None = None) -> None:
        super().refresh("general.use_spaces" if str(target).startswith("spaces") else target)
        self._draw_spaces()

    def _draw_spaces(self) -> None:
        is_open = self.form.section == "Spaces" and self.workbench.can("write")
        show(self._panel, visible=is_open)
        spaces = self.workbench.services.profile.spaces() if is_open else []
        items = (self._item(each, index, len(spaces)) for index, each in enumerate(spaces))
        self.spaces.draw(join([tag("h2", "", "Your spaces"), tag("div", "wb-card", *items)]))
        keys = ["name", "icon", *(f"settings.agent.{key}" for key in SPACE_KEYS)]
        edited = [f"{each.key}.{key}" for each in spaces if each.id == self._edited for key in keys]
        self.editor.draw([self.workbench.get("profile", key) for key in edited])

    def _item(self, space: SpaceInfo, index: int, count: int) -> Markup:
        def perform(label: str, verb: str, **arguments: Any) -> Markup:
            return action("perform", [verb, {"space": space.id, **arguments}], "wb-button", label)

        return tag(
            "div",
            "wb-item",
            tag("div", "wb-grow wb-title", f"{space.icon} {space.name}", space.current and chip("current", "set")),
            index > 0 and perform("Up", "move_space", by=-1),
            index < count - 1 and perform("Down", "move_space", by=1),
            space.id != DEFAULT_SPACE and perform("Delete", "delete_space"),
            not space.current and perform("Use", "use_space"),
            action("edit", space.id, "wb-button", "Close" if space.id == self._edited else "Edit"),
        )

    def _edit(self, space: str) -> None:
        self._edited = None if space == self._edited else space
        self._draw_spaces()

    def _add(self) -> None:
        self._perform("add_space", {"name": self.new_name.value})
        self.new_name.value = ""

    def _perform(self, verb: str, arguments: dict[str, Any]) -> None:
        self.session.emit("review", self.workbench.change([Perform("profile", verb, arguments)]), "Save")
