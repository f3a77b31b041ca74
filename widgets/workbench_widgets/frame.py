"""What a window, or a page that stands alone, does in the browser."""

import anywidget

from workbench_widgets.parts import STATIC, make
from workbench_widgets.session import Session

__all__ = ["frame"]


class _Frame(anywidget.AnyWidget):
    _esm = (STATIC / "frame.js").read_text(encoding="utf-8")


def frame(session: Session) -> anywidget.AnyWidget:
    """Make the widget that handles the keys, and draws a bar while the kernel takes a noticeable time to answer."""
    bar = make(_Frame, "wb-busy")
    session.on("busy", lambda busy: bar.send({"busy": busy}))
    # The browser waits for this echo before it saves, so that every input sent earlier has arrived.
    bar.on_msg(lambda _, message, __: bar.send(message))
    return bar
