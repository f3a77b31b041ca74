import json

from playwright.sync_api import expect

from tests.accounts.providers import KEY, LoopbackProvider
from tests.browser.lab import go_to, launched, notebook, open_window


def test_a_typed_key_reaches_its_provider_and_no_file(box):
    scratch = box.root / "scratch"
    scratch.mkdir()

    def save_and_search(page, expected):
        """Once the notebook's widget state holds `expected`, no file anywhere holds the key."""
        for _ in range(30):
            with page.expect_response(lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url):
                page.locator('[data-command="docmanager:save"]').first.click()
            notebooks = (json.loads(file.read_text()) for file in box.root.rglob("start.ipynb"))
            if any(expected in json.dumps(each["metadata"].get("widgets")) for each in notebooks):
                break
            page.wait_for_timeout(300)
        else:
            raise AssertionError("the notebook was not saved with its widget state")
        assert [file for file in box.root.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []

    with (
        LoopbackProvider("anthropic") as server,
        launched(scratch, "--home", box.home, "--project", box.project) as address,
        notebook(address) as page,
    ):
        window = open_window(page)
        go_to(window, "Accounts")
        window.get_by_role("button", name="Add key for Anthropic").click()
        form = window.locator(".wb-form-card")
        expect(form.get_by_label("Name")).to_be_focused()
        form.get_by_label("Key", exact=True).fill(KEY)
        form.get_by_label("Endpoint").fill(server.endpoint)
        save_and_search(page, "Save credential")

        form.get_by_label("Endpoint").press("Enter")
        expect(window.locator(".wb-credential")).to_contain_text(server.endpoint)
        window.get_by_role("button", name="Check Anthropic default").click()
        expect(window.locator(".wb-verdict")).to_contain_text("works", timeout=20_000)
        assert server.seen[0].headers["x-api-key"] == KEY
        save_and_search(page, "Checking the credential")
        assert KEY not in page.content()
        assert server.endpoint.encode() in box.stored()
