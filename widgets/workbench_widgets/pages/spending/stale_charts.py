"""Plotly keeps listening for a view that has left the screen, and that view's errors freeze every later one."""

from workbench_widgets.chart import Chart
from workbench_widgets.parts import dispose

__all__ = ["drop_figure"]


def drop_figure(chart: Chart) -> None:
    """Call it as a page is left. The next `show` makes a new figure."""
    drawn, chart.widget.children, chart.figure = chart.widget.children, [], None
    dispose(drawn)
