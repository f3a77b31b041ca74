"""What a window says once its kernel has gone."""

import anywidget

from workbench_widgets.parts import STATIC, make

__all__ = ["kernel_notice"]


class _Notice(anywidget.AnyWidget):
    _esm = (STATIC / "kernel-notice.js").read_text(encoding="utf-8")


def kernel_notice() -> anywidget.AnyWidget:
    """Make the notice, which the browser shows by itself, since no Python is left to do it."""
    return make(_Notice, "wb-kernel-notice")
