import pytest

from tests.accounts.providers import KEY, LoopbackProvider
from workbench import WorkbenchError
from workbench.accounts import client
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.service import AccountsService
from workbench.agents.facets.model_settings import ListedModel

DIALECTS = ["anthropic", "openai", "google", "vertex"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_right_key_works_and_a_wrong_one_is_refused(box, provider):
    wb = box.wb
    with LoopbackProvider(provider) as server:
        assert wb.check_credential(server.save(wb)).result == "works"
        refused = wb.check_credential(server.save(wb, key="wrong"))
    assert refused.result == "refused"
    assert "API key" in refused.detail
    assert "wrong" not in refused.detail
    assert all(KEY not in str((each.path, each.query)) for each in server.seen)


@pytest.mark.parametrize("provider", DIALECTS)
@pytest.mark.parametrize(
    ("status", "result"),
    [(401, "refused"), (403, "refused"), (404, "not found"), (429, "rate-limited"), (500, "failed")],
)
def test_a_failure_is_classified_and_says_why_without_the_key(box, provider, status, result):
    with LoopbackProvider(provider) as server:
        server.fail(status, f"Not for x{KEY}x today", retry_after="7")
        check = box.wb.check_credential(server.save(box.wb))
    assert check.result == result
    assert check.detail == f"HTTP {status}: Not for x••••••x today" + " (try again in 7 s)" * (status == 429)


@pytest.mark.parametrize(
    ("provider", "status", "body", "result"),
    [
        ("openai", 429, {"error": {"message": "Why", "code": "insufficient_quota"}}, "refused"),
        ("openai", 429, {"error": {"message": "Why", "code": "project_spend_limit_exceeded"}}, "refused"),
        ("xai", 429, {"code": "Exhausted", "error": "Why: used all available credits"}, "refused"),
        ("xai", 400, {"code": "invalid-argument", "error": "Why: Incorrect API key provided"}, "refused"),
        ("deepseek", 402, {"error": {"message": "Why"}}, "refused"),
        ("mistral", 401, {"detail": "Why"}, "refused"),
        ("lmstudio", 200, {"error": "Why"}, "failed"),
    ],
)
def test_each_providers_own_way_of_refusing_is_understood(box, provider, status, body, result):
    with LoopbackProvider(provider) as server:
        server.answer(status, body)
        check = box.wb.check_credential(server.save(box.wb))
    assert check.result == result
    assert check.detail.startswith(f"HTTP {status}: Why")


@pytest.mark.parametrize(
    "body",
    [
        [{"id": "a", "context_length": 9}],
        {"data": [{"id": "a", "context_window": 9}]},
        {"data": [{"id": "a", "max_context_length": 9}, {"id": "b", "capabilities": {"completion_chat": False}}]},
    ],
    ids=["together", "groq", "mistral"],
)
def test_each_providers_own_list_of_models_is_understood(box, body):
    with LoopbackProvider("compatible") as server:
        server.answer(200, body)
        assert box.wb.source.feature(AccountsService).models(server.save(box.wb)) == [ListedModel("a", "a", 9)]


@pytest.mark.parametrize(
    ("body", "result"),
    [(b"<html>Sign in</html>", "not JSON"), (b"", "not JSON"), (b"\xff", "not JSON"), (b"[" * 99999, "not JSON")]
    + [(body, "failed") for body in ([], {"data": [1]}, {"error": "Unexpected endpoint"}, {"data": "x"})],
    ids=range(8),
)
def test_a_success_that_is_no_list_of_models_does_not_count_as_working(box, body, result):
    with LoopbackProvider() as server:
        server.answer(200, body)
        assert box.wb.check_credential(server.save(box.wb)).result == result


def test_a_slow_or_stopped_server_is_unreachable(box):
    with LoopbackProvider() as server:
        server.delay = 5
        slow = box.wb.check_credential(server.save(box.wb), timeout=0.1)
    assert (slow.result, slow.detail) == ("unreachable", f"{server.endpoint} did not answer within 0.1 s.")
    assert box.wb.check_credential("openai").result == "unreachable"


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_never_followed(box, status):
    with LoopbackProvider() as server, LoopbackProvider() as other:
        server.answer(status, {}, location=f"{other.endpoint}/models")
        check = box.wb.check_credential(server.save(box.wb))
    assert "redirects" in check.detail
    assert other.seen == []


def test_a_proxy_never_sees_an_unencrypted_key(box, monkeypatch):
    with LoopbackProvider() as server, LoopbackProvider() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        assert box.wb.check_credential(server.save(box.wb)).result == "works"
    assert proxy.seen == []


@pytest.mark.parametrize("path", ["@127.0.0.1/x", "//127.0.0.1/x", "/../x", "/a/..", "/%2e%2e/x", "models", "/a?b"])
def test_a_path_cannot_leave_the_endpoint(box, path):
    with LoopbackProvider() as server, pytest.raises(WorkbenchError, match="not a path"):
        client.request(box.wb.source.home, server.save(box.wb), path)
    assert server.seen == []


@pytest.mark.parametrize(("provider", "limits"), [("anthropic", (200_000, 64_000)), ("google", (1_048_576, 65_536))])
def test_every_page_of_models_is_read(box, provider, limits):
    with LoopbackProvider(provider, models="abcde") as server:
        models = box.wb.source.feature(AccountsService).models(server.save(box.wb))
    assert models == [ListedModel(each, each.upper(), *limits) for each in "abcde"]
    assert len(server.seen) == 3


def test_an_endless_list_and_a_huge_reply_are_refused(box, monkeypatch):
    with LoopbackProvider() as server:
        server.answer(200, {"data": [{"id": "a"}], "has_more": True})
        assert "repeats itself" in box.wb.check_credential(server.save(box.wb)).detail
        monkeypatch.setattr(client, "MAX_REPLY_BYTES", 10)
        assert "over the limit" in box.wb.check_credential("openai").detail


def test_a_local_server_works_by_the_address_that_it_prints(box):
    with LoopbackProvider("ollama", key=None) as server:
        assert box.wb.check_credential(server.save(box.wb, endpoint=f"{server.origin}/")).result == "works"


def test_extra_fields_reach_the_provider(box):
    with LoopbackProvider() as openai, LoopbackProvider("vertex") as vertex:
        box.wb.check_credential(openai.save(box.wb, fields={"organization": "org-shop"}))
        box.wb.check_credential(vertex.save(box.wb, fields={"project": "shop"}))
    assert openai.seen[0].headers["OpenAI-Organization"] == "org-shop"
    assert vertex.seen[0].path.startswith("/v1/projects/shop/locations/global/publishers/google/models/")


def test_editing_the_file_does_not_point_a_key_elsewhere(box):
    with LoopbackProvider() as server, LoopbackProvider() as other:
        server.save(box.wb)
        file = "~/.local/share/agent-workbench/accounts/connections.json"
        box.write(file, box.read(file).replace(server.endpoint, other.endpoint))
        assert box.wb.check_credential("openai").result == "no key"
    assert other.seen == []
