from playwright.sync_api import expect

from tests.browser.lab import go_to, launched, notebook, open_window


def test_the_chart_still_follows_the_page_after_a_visit_to_another(box):
    with launched(box.home, "--demo") as address, notebook(address, size=(1280, 800)) as page:
        window = open_window(page)
        legend = window.locator(".wb-chart .legend")
        go_to(window, "Spending")
        expect(legend).to_contain_text("Codex", timeout=30_000)
        go_to(window, "Limits")
        go_to(window, "Spending")
        window.get_by_role("button", name="Explain that day").press("Enter")
        expect(legend).to_contain_text("Cache reads", timeout=30_000)
        expect(window.get_by_text("times the usual")).to_be_in_viewport()
        # Nothing is left of the chart of days: neither its ticks, a day's milliseconds apart, nor its legend.
        expect(window.locator(".wb-chart .xtick").nth(2)).to_be_attached()
        window.get_by_role("button", name="Costliest conversations").click()
        expect(window.locator(".wb-chart")).to_contain_text("…")
        expect(legend).to_have_count(0)
        window.locator(".wb-expand").click()
        page.wait_for_function("document.querySelector('.wb-chart .main-svg').clientWidth > 900")
