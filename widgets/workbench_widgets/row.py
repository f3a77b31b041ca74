"""One setting: its label, where its value comes from, its control, and reset."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec import UNSET

from workbench import WorkbenchError
from workbench.change import SetValue
from workbench.files.keys import same
from workbench.model_catalog.feature import ModelsFeature
from workbench.models import Origin, Setting, Slot
from workbench_widgets.controls import Binding, build_control, is_wide
from workbench_widgets.markup import Markup, chip, code, compact, join, tag
from workbench_widgets.model_picker import pending_edits
from workbench_widgets.model_row import ModelTools, names_a_model
from workbench_widgets.parts import box, button, dispose, text
from workbench_widgets.session import Session

__all__ = ["Row"]


class Row:
    """Edits the value of one scope, and shows what the other layers do to it."""

    def __init__(self, session: Session, setting: Setting, scope: str, unmet: str | None = None) -> None:
        """`unmet` is what the row needs of another one before it applies."""
        self.setting = setting
        self._session = session
        self._scope = scope
        self._place = (setting.agent, scope, setting.key)
        self._slot = setting.slots.get(scope) or Slot(None, blocked=_elsewhere(setting))
        self._notes: list[str] = []
        self.unmet = unmet
        self._blocked = self._slot.blocked or (None if session.workbench.can("write") else "this is read-only")
        # What was typed is gone with the old control, and so is any reason to refuse it.
        if self._place in session.invalid:
            session.unstage(self._place)

        self._label = text("wb-label")
        self._reset = button("Reset", session.guard(self.reset), "wb-reset")
        self.control = self._new_control()
        self.model = ModelTools(session, setting, self._choose_model) if names_a_model(session, setting) else None
        self.widget = box("wb-row wb-wide" if is_wide(setting) else "wb-row", *self._parts())
        self._draw()

    def _parts(self) -> list[Any]:
        if self.model is None:
            return [self._label, self.control, self._reset]
        return [self._label, self.model.buttons, self.control, self._reset, self.model.panel]

    def _choose_model(self, model: str) -> None:
        session, (agent, _, key) = self._session, self._place
        feature, pending = session.workbench.source.feature(ModelsFeature), pending_edits(session, agent)
        value = feature.value_for(agent, key, model, self._value, pending)
        self._submit(lambda: value)
        self._rebuild()

    @property
    def _value(self) -> Any:
        pending = self._session.draft.get(self._place)
        return pending.value if isinstance(pending, SetValue) else self._slot.value

    @property
    def _inherited(self) -> Any:
        """What would hold without this scope's value."""
        setting = self.setting
        if setting.file != self._slot.file:
            return setting.value
        return next((origin.value for origin in (*setting.merged, *setting.overridden)), setting.default)

    def _new_control(self) -> Any:
        read = partial(self._session.workbench.source.read_value, self.setting.agent)
        binding = Binding(
            self.setting.key, self._session.guard(self._submit), read, disabled=bool(self._blocked or self.unmet)
        )
        return build_control(self.setting, self._value, self._inherited, binding)

    def reset(self) -> None:
        """Take back a pending edit; or else remove the key from this scope's file, or write it if it is not there."""
        is_edited = self._place in self._session.draft or self._place in self._session.invalid
        if is_edited or self._slot.value is not UNSET:
            self._submit(lambda: self._slot.value if is_edited else UNSET)
        else:
            self._submit(lambda: self._inherited, is_explicit=True)
        self._rebuild()

    def set_unmet(self, unmet: str | None) -> None:
        if unmet != self.unmet:
            self.unmet = unmet
            self._rebuild()
            self._draw()

    def _rebuild(self) -> None:
        replaced, self.control = self.control, self._new_control()
        self.widget.children = self._parts()
        dispose([replaced])

    def _submit(self, read: Callable[[], Any], *, is_explicit: bool = False) -> None:
        setting, session = self.setting, self._session
        self._notes = []
        if self.model:
            # A test's result was of the value before.
            self.model.close()
        try:
            value = read()
            is_switched_back = self._slot.value is UNSET and setting.control == "switch" and value is self._inherited
            if same(value, self._slot.value) or (is_switched_back and not is_explicit):
                session.unstage(self._place)
            else:
                request = SetValue(setting.agent, setting.key, value, self._scope, self._slot.seen)
                self._notes = session.stage(self._place, request)
        except WorkbenchError as error:
            session.unstage(self._place, str(error).removeprefix(f"{self._slot.file}: "))
        self._draw()

    def _draw(self) -> None:
        setting, session = self.setting, self._session
        error, is_pending = session.invalid.get(self._place), self._place in session.draft
        source = setting.scope if setting.file or setting.default is not None else "not set"
        chips = [
            chip(source, "set" if setting.file else "", setting.file and self._where(setting)),
            is_pending and chip("will be removed" if self._value is UNSET else "edited", "pending"),
            not setting.known and chip("unknown key", "warning", "Not in our list. It is kept as it is."),
        ]
        self._label.value = join(
            [
                tag("div", "wb-title", setting.label, *chips),
                bool(setting.description) and tag("div", "wb-muted", setting.description),
                tag("div", "wb-key", code(setting.key), setting.file and tag("span", "", self._where(setting))),
                *self._origins(),
                *(tag("div", f"wb-origin wb-{each.tone}", session.short(each.text)) for each in setting.remarks),
                self._slot.blocked and tag("div", "wb-origin", f"Cannot be changed here: {self._slot.blocked}."),
                self.unmet and not self._blocked and tag("div", "wb-origin", f"Does not apply: {self.unmet}."),
                *(tag("div", "wb-origin wb-warning", session.short(note)) for note in self._notes),
                error and tag("div", "wb-origin wb-error", session.short(error), role="alert"),
            ]
        )
        self._draw_reset(is_edited=is_pending or bool(error))
        if self.model:
            self.model.draw(can_choose=not (self._blocked or self.unmet))

    def _draw_reset(self, *, is_edited: bool) -> None:
        is_unset = self._slot.value is UNSET and not is_edited
        # A control cannot be moved to the value that it already shows, so that is offered here.
        can_pin = (
            self._inherited is not None
            and not is_wide(self.setting)
            and not self.unmet
            and self.setting.control != "secret"
        )
        self._reset.disabled = bool(self._blocked) or (is_unset and not can_pin)
        self._reset.description = "Revert" if is_edited else "Set" if is_unset else "Reset"
        tooltips = {
            "Revert": "Take back this edit",
            "Set": "Write this value in the {} file",
            "Reset": "Remove it from the {} file",
        }
        self._reset.tooltip = tooltips[self._reset.description].format(self._scope)
        (self._reset.add_class if is_unset else self._reset.remove_class)("wb-pin")

    def _where(self, origin: Origin | Setting) -> str:
        return self._session.short(f"{origin.file}:{origin.line}" if origin.line else origin.file or "")

    def _origins(self) -> Iterator[Markup]:
        def line(verb: str, value: Any, origin: Origin | Setting, tone: str = "", *more: object) -> Markup:
            source = f" from {origin.scope}, {self._where(origin)}"
            return tag("div", f"wb-origin {tone}", f"{verb} ", code(compact(value)), source, *more)

        setting = self.setting
        if (
            setting.file
            and not same(setting.value, self._slot.value)
            and (self._slot.value is not UNSET or is_wide(setting))
        ):
            yield tag("div", "wb-origin", "In effect: ", code(compact(setting.value)))
        yield from (line("Includes", origin.value, origin) for origin in setting.merged)
        yield from (line("Beats", origin.value, origin) for origin in setting.overridden)
        for origin in setting.ignored:
            reason = self._session.short(origin.reason or "").rstrip(".")
            yield line("Ignored:", origin.value, origin, "wb-warning wb-ignored", f" ({reason})")


def _elsewhere(setting: Setting) -> str:
    return f"it belongs to the {' or '.join(setting.slots)} scope" if setting.slots else "it needs a project"
