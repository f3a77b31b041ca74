"""The pending-changes bar, the review of a diff, and the messages that follow a save."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.change import Change
from workbench.wording import plural
from workbench_widgets.markup import Markup, action, diff_block, join, tag
from workbench_widgets.parts import View, box, button, show, text
from workbench_widgets.session import Session

__all__ = ["Saving"]


@dataclass(frozen=True)
class _Review:
    """`change` is what was asked for, with those of its follow-ups that are `included`."""

    asked: Change
    change: Change
    verb: str
    then: Callable[[], object] | None
    included: frozenset[int] = frozenset()


class Saving:
    """Everything that is written from a window passes through here."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._reviewed: _Review | None = None
        guard = session.guard

        self.message = View("wb-messages", close=lambda _: self.message.draw(""), undo=guard(self._offer_undo))
        self._count = text("wb-grow")
        self._review_button = button("Review", guard(self.review_draft))
        self._save_button = button("Save", guard(self.save_draft), "wb-primary")
        discard = button("Discard", guard(session.discard))
        self.bar = box("wb-bar wb-pending wb-hidden", self._count, discard, self._review_button, self._save_button)

        self._diff = View("wb-grow wb-scroll", private=True, toggle=guard(self._toggle))
        self._confirm = button("Save", guard(self._apply_reviewed), "wb-primary")
        buttons = box("wb-bar", text("wb-grow"), button("Back", self._close_review), self._confirm)
        self.review = box("wb-review wb-hidden", box("wb-sheet", self._diff, buttons))

        session.on("draft", self._draw_bar)
        session.on("message", self._say)
        session.on("review", self._open_review)

    def review_draft(self) -> None:
        self._open_review(self._session.pending(), "Save", self._session.discard)

    def save_draft(self) -> None:
        change = self._session.pending()
        if change.notes or change.plan.follow_ups:
            self._open_review(change, "Save", self._session.discard)
        else:
            self._apply(change, self._session.discard)

    def _draw_bar(self) -> None:
        draft, invalid = self._session.draft, self._session.invalid
        count = tag("b", "", plural(len(draft), "pending change"))
        self._count.value = join(
            [count, bool(invalid) and tag("span", "wb-error", f"{len(invalid)} to correct")], " · "
        )
        self._review_button.disabled = self._save_button.disabled = bool(invalid) or not draft
        show(self.bar, visible=bool(draft or invalid))

    def _open_review(self, change: Change, verb: str, then: Callable[[], object] | None = None) -> None:
        self.message.draw("")
        self._show(_Review(change, change, verb, then))
        expected = frozenset(n for n, each in enumerate(change.plan.follow_ups) if each.expected)
        if expected:
            # Should this fail, the change itself can still be saved.
            self._session.guard(self._include)(expected)

    def _toggle(self, number: int) -> None:
        if self._reviewed:
            self._include(self._reviewed.included ^ {number})

    def _include(self, numbers: frozenset[int]) -> None:
        if reviewed := self._reviewed:
            plan = reviewed.asked.plan
            requests = [*plan.requests, *(plan.follow_ups[number].request for number in sorted(numbers))]
            self._show(replace(reviewed, change=self._session.workbench.change(requests), included=numbers))

    def _show(self, reviewed: _Review) -> None:
        self._reviewed = reviewed
        plan, short = reviewed.change.plan, self._session.short
        offers = (
            action(
                "toggle",
                n,
                "wb-item wb-pick",
                each.label,
                role="checkbox",
                aria_checked=str(n in reviewed.included).lower(),
            )
            for n, each in enumerate(reviewed.asked.plan.follow_ups)
        )
        parts = [
            tag("h2", "", plan.title),
            tag("div", "wb-card", *offers),
            *(tag("p", "wb-note wb-error", risk) for risk in plan.risks),
            *(tag("p", "wb-note wb-warning", short(note)) for note in plan.notes),
            *(diff_block(short(each.file), each.diff) for each in plan.files),
            not plan.files and tag("p", "wb-muted", "The files already say this, so there is nothing to write."),
        ]
        self._diff.draw(join(parts))
        self._confirm.description = f"{reviewed.verb} anyway" if plan.risks else reviewed.verb
        show(self.review, visible=True)

    def _close_review(self) -> None:
        self._reviewed = None
        self._diff.draw("")
        show(self.review, visible=False)

    def _apply_reviewed(self) -> None:
        reviewed = self._reviewed
        self._close_review()
        if reviewed:
            self._apply(reviewed.change, reviewed.then)

    def _apply(self, change: Change, then: Callable[[], object] | None) -> None:
        outcome = change.apply()
        then() if then else self._session.emit("files")
        entry = outcome.entry
        if entry is None:
            self._say("success", "Nothing needed writing.")
            return
        notes = [note for note in outcome.notes if note not in change.notes]
        done = "Undone" if entry.state == "undone" else "Saved"
        undo = action("undo", entry.id, "wb-link", "Undo") if entry.state == "applied" else None
        self._say("success", " ".join([f"{done}. {entry.title}.", *notes]), undo)

    def _offer_undo(self, entry: str) -> None:
        self._open_review(self._session.workbench.undo_change(entry), "Undo")

    def _say(self, tone: str, message: str, extra: Markup | None = None) -> None:
        close = action("close", None, "wb-link", "×", aria_label="Dismiss")
        body = tag("span", "wb-grow", self._session.short(message))
        self.message.draw(tag("div", f"wb-note wb-{tone}", body, extra, close, role="alert"))
