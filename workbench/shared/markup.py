"""HTML for the window, reports and notebooks. Everything is escaped unless it is already Markup."""

from collections.abc import Iterable

from markupsafe import Markup

__all__ = ["join", "tag"]


def tag(name: str, classes: str = "", *children: object, **attributes: object) -> Markup:
    """An element. Children that are None or False are left out; `aria_label` becomes `aria-label`."""
    named = {"class": classes or None} | {key.replace("_", "-"): value for key, value in attributes.items()}
    opening = join(Markup(' {}="{}"').format(key, value) for key, value in named.items() if value is not None)
    return Markup("<{0}{1}>{2}</{0}>").format(name, opening, join(children))


def join(parts: Iterable[object], separator: str = "") -> Markup:
    return Markup.escape(separator).join(
        Markup.escape(part) for part in parts if part is not None and part is not False
    )
