import nbformat
from playwright.sync_api import expect

from tests.browser.lab import go_to, launched, notebook, run_cell
from tests.monitor.workloads import Workloads

_CELLS = (
    "from workbench import Workbench\nfrom workbench_widgets import *\nwb = Workbench()",
    "App(wb) if not wb.monitor.history() else None",
    "AgentPage(wb, 'zed')",
    "print('samples:', len(wb.monitor.history()))",
)
_POINTS = "document.querySelector('.wb-chart .js-plotly-plot')?.data?.[0]?.x.length"


def test_the_chart_advances_beside_a_form_and_sampling_stops_out_of_sight(box):
    work = Workloads(box)
    cells = [nbformat.v4.new_code_cell(source) for source in _CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    box.write(
        "~/.local/share/agent-workbench/notebooks/live.ipynb", nbformat.v4.new_notebook(cells=cells, metadata=kernel)
    )
    try:
        work.start(work.program("claude"))
        with (
            launched(box.home, "--project", box.project) as address,
            notebook(address, "live.ipynb", (1440, 2400)) as page,
        ):

            def samples_in_three_seconds():
                counts = []
                for pause in (1500, 3000):
                    page.wait_for_timeout(pause)
                    prompt = page.locator(".jp-CodeCell").nth(3).locator(".jp-InputPrompt")
                    before = prompt.inner_text()
                    run_cell(page, 3)
                    expect(prompt).not_to_have_text(before)
                    expect(prompt).not_to_have_text("[*]:")
                    counts.append(
                        int(page.locator(".jp-OutputArea-output", has_text="samples:").inner_text().split()[1])
                    )
                return counts[1] - counts[0]

            for index in range(3):
                run_cell(page, index)
            window, form = page.locator(".wb-window"), page.locator(".wb-alone")
            go_to(window, "Performance")
            window.get_by_title("How often to sample").select_option(label="Every 1 s")
            page.wait_for_function(f"{_POINTS} >= 2", timeout=60_000)
            points = page.evaluate(_POINTS)
            form.locator(".wb-row input[type=checkbox]").first.click()
            expect(form.get_by_role("button", name="Review")).to_be_visible(timeout=15_000)
            page.wait_for_function(f"{_POINTS} > {points}")

            go_to(window, "History")
            assert samples_in_three_seconds() == 0
            go_to(window, "Performance")
            points = page.evaluate(_POINTS)
            assert samples_in_three_seconds() > 0
            page.wait_for_function(f"{_POINTS} > {points}")
            run_cell(page, 1)
            expect(window).to_have_count(0)
            assert samples_in_three_seconds() == 0
    finally:
        work.stop()
