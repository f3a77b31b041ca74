"""The Plugins page's forms: one to install or create, and one for a plugin's origin and options."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from msgspec import UNSET

from workbench import WorkbenchError
from workbench.change import Perform
from workbench.context.plugins.describing import summary
from workbench.context.plugins.feature import PluginsFeature
from workbench.context.plugins.models import Offer, Offers, OptionRow, PluginRow, Target
from workbench_widgets.background import Background
from workbench_widgets.controls import Binding, build_control
from workbench_widgets.markup import Markup, action, chip, code, empty_state, join, tag
from workbench_widgets.parts import View, box, button, make, text
from workbench_widgets.session import Session

__all__ = ["AddForm", "DetailForm"]

_SOURCES = "A folder, a git URL, owner/repo or npm:NAME"


def _field(placeholder: str, value: str = "") -> widgets.Text:
    return make(widgets.Text, "wb-grow", placeholder=placeholder, tooltip=placeholder, value=value)


class AddForm:
    """List what a source holds and pick from it, or name a new one."""

    def __init__(self, session: Session, background: Background, target: Target) -> None:
        guard = session.guard
        self._session, self._background, self._target = session, background, target
        self._listed: tuple[str, Offers] | None = None
        self._picks: list[str] = []
        self.source, self.name = _field(_SOURCES), _field("The name of a new one")
        self.scope = make(widgets.ToggleButtons, "wb-options", options=target.scopes, tooltip="Scope")
        self.scope.value = session.scope if session.scope in target.scopes else target.scopes[0]
        self.offers = View(private=True, pick=guard(self._pick), install=guard(self._install))
        creators = [button(f"Create {kind}", guard(lambda kind=kind: self._create(kind))) for kind in target.kinds]
        self.widget = box(
            "wb-form",
            box("wb-plugin-tools", text("wb-grow", tag("h2", "", f"Add to {target.name}")), self.scope),
            box("wb-plugin-tools", self.source, button("Look inside", guard(self._browse))),
            self.offers,
            box("wb-plugin-tools", self.name, *creators),
        )

    def _browse(self) -> None:
        feature, source = self._session.workbench.source.feature(PluginsFeature), self.source.value.strip()
        if not source:
            raise WorkbenchError(f"Give a source first. {_SOURCES}.")

        def listed(offers: Offers) -> None:
            working = [each.id for each in offers.offers if not each.problem]
            self._listed, self._picks = (source, offers), [] if working[1:] else working
            self._draw(offers)

        self._background.run("Reading the source…", lambda _: feature.offers(self._target.agent, source), listed)

    def _draw(self, offers: Offers) -> None:
        install = bool(self._picks) and action("install", None, "wb-button wb-primary", f"Install {len(self._picks)}")
        listing = join([tag("div", "wb-card", *map(self._offer, offers.offers)), tag("p", "", install)])
        self.offers.draw(listing if offers.offers else empty_state(f"It holds nothing that {self._target.name} loads."))

    def _offer(self, offer: Offer) -> Markup:
        picked = offer.id in self._picks
        body = tag(
            "div",
            "wb-grow",
            tag("div", "wb-title", offer.name, tag("span", "wb-key", offer.version), chip(offer.kind)),
            tag("div", "wb-muted", offer.description),
            tag("div", "wb-key wb-error" if offer.problem else "wb-key", offer.problem or summary(offer.brings)),
        )
        label = "✓ Picked" if picked else "Pick"
        pick = not offer.problem and action("pick", offer.id, "wb-button", label, aria_pressed=str(picked).lower())
        return tag("div", "wb-item", body, pick)

    def _pick(self, offer: str) -> None:
        self._picks = [each for each in self._picks if each != offer] + [offer] * (offer not in self._picks)
        if self._listed:
            self._draw(self._listed[1])

    def _install(self, _: object) -> None:
        if self._listed:
            source, offers = self._listed
            arguments = {"source": source, "revision": offers.revision, "picks": self._picks, "scope": self.scope.value}
            request = Perform("plugins", "install", {"agent": self._target.agent, **arguments})
            self._session.emit("review", self._session.workbench.change([request]), "Install")

    def _create(self, kind: str) -> None:
        agent, name = self._target.agent, self.name.value.strip()
        change = self._session.workbench.create_plugin(agent, name, scope=self.scope.value, kind=kind)
        self._session.emit("review", change, "Create")


class DetailForm:
    """What one plugin brings, its options, and what can be done to it."""

    def __init__(self, session: Session, background: Background, row: PluginRow) -> None:
        guard = session.guard
        self._session, self._background, self._row = session, background, row
        self._edits: dict[str, Callable[[], Any]] = {}
        self.source = _field(_SOURCES, row.origin or "")
        self.facts = View(private=True)
        self.facts.draw(self._facts())
        parts: list[widgets.Widget] = [self.facts]
        if session.workbench.can("write"):
            if row.options:
                parts.append(box("wb-card", *map(self._option, row.options)))
            if not row.no_update:
                parts.append(box("wb-plugin-tools", self.source, button("Change origin", guard(self._change_origin))))
            here = row.per_project and bool(session.context.project) and row.state in {"on", "off"}
            actions = [
                ("Save options", self._save, any(not each.locked for each in row.options)),
                ("Update", lambda: self._update(None), row.origin and not row.no_update),
                (f"Switch {'off' if row.state == 'on' else 'on'} in this project", self._switch_here, here),
                ("Remove", self._remove, True),
            ]
            parts.append(box("wb-plugin-tools", *(button(label, guard(act)) for label, act, can in actions if can)))
        self.widget = box("wb-form", *parts)

    def _facts(self) -> Markup:
        row, short = self._row, self._session.short
        origin = row.origin and join([code(short(row.origin)), row.revision and code(row.revision[:12])], " at ")
        facts = {
            **{f"{noun[0].upper()}{noun[1:]}s": ", ".join(map(short, names)) for noun, names in row.brings.items()},
            "Place": row.path and code(short(row.path)),
            "Origin": row.no_update or origin,
            "Switch": row.no_switch,
        }
        items = (
            tag("div", "wb-item", tag("span", "wb-term wb-muted", term), tag("div", "wb-grow", fact))
            for term, fact in facts.items()
            if fact
        )
        return join([tag("h2", "wb-plugin-opened", row.name), tag("div", "wb-card", *items)])

    def _option(self, option: OptionRow) -> widgets.Box:
        field = option.field
        title = tag("div", "wb-title", field.label, option.required and chip("required"))
        about = [title, tag("div", "wb-muted", field.description), tag("div", "wb-key", code(field.key), option.locked)]
        label = text("wb-label", join(about))
        if option.locked:
            return box("wb-row", label)
        binding = Binding(field.key, lambda read: self._edits.update({field.key: read}), lambda _, typed: typed)
        value = UNSET if option.value is None else option.value
        return box("wb-row", label, build_control(field, value, field.default, binding))

    def _save(self) -> None:
        values = {key: None if (value := read()) is UNSET else value for key, read in self._edits.items()}
        if not values:
            raise WorkbenchError("No option was changed.")
        change = self._session.workbench.configure_plugin(self._row.agent, self._row.key, values)
        self._session.emit("review", change, "Save")

    def _change_origin(self) -> None:
        if not self.source.value.strip():
            raise WorkbenchError(f"Give a source first. {_SOURCES}.")
        self._update(self.source.value)

    def _update(self, source: str | None) -> None:
        session, row = self._session, self._row
        self._background.run(
            f"Fetching {row.name}…",
            lambda _: session.workbench.update_plugin(row.agent, row.key, source=source),
            lambda change: (
                session.emit("review", change, "Update")
                if change
                else session.emit("message", "success", f"{row.name} is up to date.")
            ),
        )

    def _switch_here(self) -> None:
        row = self._row
        change = self._session.workbench.switch_plugin(row.agent, row.key, on=row.state != "on", scope="project")
        self._session.emit("review", change, "Switch")

    def _remove(self) -> None:
        self._session.emit("review", self._session.workbench.remove_plugin(self._row.agent, self._row.key), "Remove")
