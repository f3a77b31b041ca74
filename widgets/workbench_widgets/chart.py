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

        # The box gives the size. Sending a height again would fix the width too, at whatever it then is.
        layout = {key: value for key, value in spec["layout"].items() if key != "height"}
        if self.figure is None:
            self.figure = FigureWidget(spec | {"layout": layout})
            self.figure._config = {"displayModeBar": False, "responsive": True}  # noqa: SLF001 - it has no public way
            self.widget.children = [self.figure]
        else:
            self._forget(layout)
            self.figure.layout = layout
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

    def _forget(self, next_layout: dict[str, Any]) -> None:
        """The browser would carry parts of the last chart over into the next."""
        figure = self.figure
        if figure.layout.xaxis.type == "date" != next_layout.get("xaxis", {}).get("type"):
            # Daily bars hold the ticks 86,400,000 apart, until a line has been drawn on that axis.
            figure.add_scatter(x=[None], y=[None], showlegend=False)
        figure.data = []
        figure.plotly_relayout(dict.fromkeys(figure.layout.to_plotly_json().keys() - {"autosize", *next_layout}))

    def _clicked(self, trace: Any, points: Any, _: object) -> None:
        if self._on_click and points.point_inds and trace.type == "bar" and trace.orientation != "h":
            self._on_click(points.xs[0])
