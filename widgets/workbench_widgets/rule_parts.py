"""What the Keybindings and Permissions pages share."""

from collections.abc import Callable, Container

from workbench_widgets.markup import Markup, action, tag
from workbench_widgets.page import Page

__all__ = ["file_link", "open_file"]


def file_link(page: Page, file: str | None, line: int | None, openable: Container[str] | None = None) -> Markup | None:
    """A place in a file. It calls the View's handler `open`, if there is a Files page that opens it."""
    if file is None:
        return None
    place = page.session.short(file) + (f":{line}" if line else "")
    opens = page.in_window and (openable is None or file in openable)
    return action("open", file, "wb-link", place) if opens else tag("span", "", place)


def open_file(page: Page) -> Callable[[str], None]:
    return page.session.guard(lambda file: page.session.emit("navigate", "editor", file))
