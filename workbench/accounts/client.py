"""Requests to a provider. `request` is the only place from which a key is sent."""

import re
import time
from typing import Any
from urllib.parse import urlencode

import httpx2
import msgspec

from workbench.accounts.endpoints import is_loopback
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.records import TIMEOUT_SECONDS, Check, Failure
from workbench.accounts.store import Connection, Store
from workbench.accounts.vertex import vertex_path
from workbench.agents.facets.model_settings import ListedModel
from workbench.errors import WorkbenchError, check_timeout
from workbench.files.keys import lookup
from workbench.files.masking import MASK, mask
from workbench.home import Home
from workbench.shared.http_client import Limits, NoReplyError, TooLargeError, exchange
from workbench.shared.safe_text import printable
from workbench.shared.wording import plural

__all__ = ["ProviderError", "check", "list_models", "request"]

MAX_REPLY_BYTES = 16_000_000
MAX_PAGES = 50
_LONGEST_REASON = 300
_DEEPEST_REASON = 5
_SHORTEST_REAL_KEY = 12
_PATH = re.compile(r"(?:/(?!\.\.?(?:/|$))[\w.:@~+-]+)+", re.ASCII)
_BY_STATUS: dict[int, Failure] = {401: "refused", 402: "refused", 403: "refused", 404: "not found", 429: "rate-limited"}
_KEY_HEADERS = {"anthropic": "x-api-key", "google": "x-goog-api-key", "vertex": "x-goog-api-key"}
_LIST_PATHS = {"anthropic": "/v1/models", "google": "/v1beta/models", "openai": "/models"}
# Google and xAI answer a wrong key with 400; OpenAI and xAI answer an empty account with 429.
_BAD_KEY = re.compile(r"(?i)API_KEY_INVALID|API key (?:not valid|expired)|(?:incorrect|invalid) API key")
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|all available credits")
_CONTEXT_NAMES = (
    *("max_input_tokens", "inputTokenLimit", "context_length", "context_window"),
    *("max_context_length", "max_model_len", "n_ctx"),
)
_NO_WORKSPACE = "anthropic-workspace-id"
# Any name would do: once it is retired, or where a region lacks it, Vertex AI still judges the key first.
_VERTEX_CHECK_MODEL = "gemini-3.8-flash"
_ACCEPTED = "The key is accepted."


class ProviderError(WorkbenchError):
    """A request that failed. Its message holds no key."""

    def __init__(self, kind: Failure, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.status = status


def request(
    home: Home,
    connection: str,
    path: str,
    body: Any = None,
    *,
    query: dict[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> Any:
    """The JSON reply from a path under a saved connection's own endpoint: a GET, or with `body` a POST."""
    check_timeout(timeout)
    store = Store(home)
    saved = store.find(connection)
    if not _PATH.fullmatch(path):
        raise ProviderError("failed", f"{mask(path)!r} is not a path under the endpoint.")
    key = store.key(saved)
    if saved.slot and not key:
        raise ProviderError("no key", f"The key of {saved.id} is not here any more. Enter it again.")
    response, content = _exchange(saved, key, f"{path}?{urlencode(query)}" if query else path, body, timeout)
    try:
        # A server that echoes the key must not get it onto a page.
        reply = _without_key(msgspec.json.decode(content), key)
    except (ValueError, RecursionError):
        reply = None
    # LM Studio answers an unknown path with 200 and an error.
    if not response.is_success or (isinstance(reply, dict) and reply.get("error")):
        raise _failure(response, reply, key)
    if reply is None:
        kind = _shown(response.headers.get("content-type", "no stated type"), key)
        raise ProviderError("not JSON", f"The reply is not JSON ({kind}). Check the endpoint.", response.status_code)
    return reply


def _exchange(
    saved: Connection, key: str | None, path: str, body: Any, timeout: float
) -> tuple[httpx2.Response, bytes]:
    endpoint = saved.address
    # A proxy could read a key that is not inside TLS.
    use_proxy = endpoint.startswith("https:") and not is_loopback(endpoint)
    try:
        return exchange(
            endpoint + path, _headers(saved, key), Limits(MAX_REPLY_BYTES, timeout), body, use_proxy=use_proxy
        )
    except NoReplyError as error:
        kind: Failure = "failed" if isinstance(error, TooLargeError) else "unreachable"
        raise ProviderError(kind, f"{endpoint} {_shown(str(error), key)}.") from None


def _headers(saved: Connection, key: str | None) -> dict[str, str]:
    provider = PROVIDERS[saved.provider]
    headers = {"accept": "application/json", **saved.headers}
    if provider.dialect == "anthropic":
        headers["anthropic-version"] = "2023-06-01"
    if key:
        name = _KEY_HEADERS.get(provider.dialect)
        headers |= {name: key} if name else {"authorization": f"Bearer {key}"}
    return headers


def _without_key(value: Any, key: str | None) -> Any:
    # Local servers take any word as a key, and such a word may well be part of a model's name.
    if not key or len(key) < _SHORTEST_REAL_KEY:
        return value
    if isinstance(value, dict):
        return {_without_key(name, key): _without_key(member, key) for name, member in value.items()}
    if isinstance(value, list):
        return [_without_key(member, key) for member in value]
    return value.replace(key, MASK) if isinstance(value, str) else value


def _shown(text: str, key: str | None) -> str:
    hidden = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", MASK, _without_key(text, key)) if key else text
    words = printable(hidden[: _LONGEST_REASON * 4]).split()
    return str(mask(" ".join(words)))[:_LONGEST_REASON]


def _failure(response: httpx2.Response, reply: Any, key: str | None) -> ProviderError:
    status = response.status_code
    if httpx2.codes.is_redirect(status):
        target = _shown(response.headers.get("location", "another address").partition("?")[0], key)
        return ProviderError("failed", f"HTTP {status}: it redirects to {target}. A key is never sent on.", status)
    kind, said = _BY_STATUS.get(status, "failed"), repr(reply)
    if _NO_CREDIT.search(said) or (status == httpx2.codes.BAD_REQUEST and _BAD_KEY.search(said)):
        kind = "refused"
    detail = f"HTTP {status}: {_shown(_reason(reply) or response.reason_phrase, key)}"
    if kind == "rate-limited" and (wait := response.headers.get("retry-after", "")).isdecimal():
        detail += f" (try again in {wait[:6]} s)"
    if _NO_WORKSPACE in said:
        detail += " Give it as the credential's workspace field."
    return ProviderError(kind, detail, status)


def _reason(reply: Any) -> str:
    for _ in range(_DEEPEST_REASON):
        if isinstance(reply, list):
            reply = next(iter(reply), None)
        elif isinstance(reply, dict):
            reply = next(filter(None, map(reply.get, ("error", "message", "detail", "msg"))), None)
    return reply if isinstance(reply, str) else ""


def list_models(home: Home, connection: str, *, timeout: float = TIMEOUT_SECONDS) -> list[ListedModel]:
    """Every page of the endpoint's models."""
    provider = PROVIDERS[Store(home).find(connection).provider]
    if provider.dialect not in _LIST_PATHS:
        raise ProviderError("not found", f"{provider.name} does not list its models for an API key.")
    page_size = {"anthropic": {"limit": "1000"}, "google": {"pageSize": "1000"}}.get(provider.dialect, {})
    models: dict[str, ListedModel] = {}
    cursors: list[dict[str, str]] = [{}]
    for _ in range(MAX_PAGES):
        reply = request(home, connection, _LIST_PATHS[provider.dialect], query=page_size | cursors[-1], timeout=timeout)
        # Together AI sends the list with nothing around it.
        reply = {"data": reply} if isinstance(reply, list) and reply else reply
        page = _model_entries(reply, provider.dialect)
        models |= {model.id: model for model in map(_model, filter(_can_chat, page))}
        if token := reply.get("nextPageToken"):
            cursor = {"pageToken": str(token)}
        elif reply.get("has_more") and page:
            name = "after_id" if provider.dialect == "anthropic" else "after"
            cursor = {name: str(reply.get("last_id") or _model(page[-1]).id)}
        else:
            return [*models.values()]
        if cursor in cursors:
            break
        cursors.append(cursor)
    raise ProviderError("failed", f"The list of models repeats itself, or is longer than {MAX_PAGES} pages.")


def _model_entries(reply: Any, dialect: str) -> list[dict[str, Any]]:
    holder, name = ("models", "name") if dialect == "google" else ("data", "id")
    if isinstance(reply, dict) and (holder in reply or (dialect == "google" and not reply)):
        # With no models, Ollama sends null and Google leaves the list out.
        entries = reply.get(holder) or []
        if isinstance(entries, list) and all(isinstance(lookup(entry, (name,)), str) for entry in entries):
            return entries
    raise ProviderError("failed", "The reply is not a list of models. Check the endpoint.")


def _can_chat(entry: dict[str, Any]) -> bool:
    """Say whether a model chats. Mistral and Google also list, and mark, those for embeddings and the like."""
    methods = entry.get("supportedGenerationMethods")
    if isinstance(methods, list):
        return "generateContent" in methods
    return lookup(entry, ("capabilities", "completion_chat")) is not False


def _model(entry: dict[str, Any]) -> ListedModel:
    inner = [entry[name] for name in ("top_provider", "meta") if isinstance(entry.get(name), dict)]

    def limit(*names: str) -> int | None:
        values = (holder.get(name) for name in names for holder in (entry, *inner))
        return next((value for value in values if type(value) is int and value > 0), None)

    model = entry["id"] if isinstance(entry.get("id"), str) else entry["name"].removeprefix("models/")
    title = entry.get("display_name") or entry.get("displayName") or ("id" in entry and entry.get("name")) or model
    output = limit("max_tokens", "outputTokenLimit", "max_completion_tokens")
    return ListedModel(model, str(title), limit(*_CONTEXT_NAMES), output)


def check(home: Home, connection: str, *, timeout: float = TIMEOUT_SECONDS) -> Check:
    """Try a credential with a request that costs nothing."""
    saved, start = Store(home).find(connection), time.perf_counter()
    provider, detail = PROVIDERS[saved.provider], _ACCEPTED
    try:
        if provider.dialect == "vertex":
            detail = _check_vertex(home, saved, timeout)
        elif provider.check_path:
            request(home, saved.id, provider.check_path, timeout=timeout)
        else:
            count = len(list_models(home, saved.id, timeout=timeout))
            detail = f"{plural(count, 'model')} listed."
    except ProviderError as error:
        return Check(saved.id, error.kind, str(error), time.perf_counter() - start)
    return Check(saved.id, "works", detail, time.perf_counter() - start)


def _check_vertex(home: Home, saved: Connection, timeout: float) -> str:
    path = vertex_path(saved.endpoint, saved.fields, _VERTEX_CHECK_MODEL, "countTokens")
    try:
        request(home, saved.id, path, {"contents": [{"role": "user", "parts": [{"text": "hi"}]}]}, timeout=timeout)
    except ProviderError as error:
        if error.kind != "not found" or "publisher model" not in str(error).lower():
            raise
        return f"{_ACCEPTED} {_VERTEX_CHECK_MODEL} is not offered there, so test the model that you use."
    return _ACCEPTED
