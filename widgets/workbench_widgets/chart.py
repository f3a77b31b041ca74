"""A plotly chart whose content can be swapped."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from workbench_widgets.parts import box

__all__ = ["Chart"]


class Chart:
    """Each FigureWidget brings megabytes of JavaScript, so a page keeps one, made on first use."""

    def __init__(self, on_click: Callable[[Any], object] | None = None) -> None:
        self.figure: Any = None
        self.widget = box("wb-chart")
        self._on_click = on_click

    @staticmethod
    def preload() -> None:
        """Call this off the kernel's loop, and the first `show` will not block it with imports."""
        import_module("plotly.graph_objs._figurewidget")

    def show(self, spec: dict[str, Any]) -> None:
        from plotly.graph_objects import FigureWidget

        if self.figure is None:
            self.figure = FigureWidget(spec)
            self.figure._config = {"displayModeBar": False, "responsive": True}  # noqa: SLF001 - it has no public way
            self.widget.children = [self.figure]
        else:
            self.figure.data = []
            self.figure.layout = spec["layout"]
            self.figure.add_traces(spec["data"])
        for trace in self.figure.data:
            trace.on_click(self._clicked)

    def advance(self, spec: dict[str, Any]) -> None:
        """Move the same lines on, which the browser does without starting over."""
        if self.figure is None or [each.name for each in self.figure.data] != [each["name"] for each in spec["data"]]:
            self.show(spec)
            return
        with self.figure.batch_update():
            for trace, new in zip(self.figure.data, spec["data"], strict=True):
                trace.x, trace.y = new["x"], new["y"]
            self.figure.layout.xaxis.range = spec["layout"]["xaxis"]["range"]

    def _clicked(self, trace: Any, points: Any, _: object) -> None:
        if self._on_click and points.point_inds and trace.type == "bar" and trace.orientation != "h":
            self._on_click(points.xs[0])
