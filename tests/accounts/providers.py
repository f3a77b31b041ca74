"""A provider on the loopback interface, answering in the documented shapes of each API."""

import json
import ssl
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from workbench.accounts.providers import PROVIDERS
from workbench.accounts.service import AccountsService

KEY = "dummy-key-for-the-loopback-provider"
_ANTHROPIC_ERRORS = {401: "authentication_error", 403: "permission_error", 404: "not_found_error"}
_GOOGLE_ERRORS = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}


@dataclass
class Seen:
    method: str
    path: str
    query: dict
    headers: Message
    body: object


class LoopbackProvider:
    """`with LoopbackProvider("openai") as server: connection = server.save(wb)`.

    `fail(status)` or `answer(...)` replaces every reply, `delay` holds it back, and `seen` lists the requests.
    With `key=None` it takes any request. `rule(seen)` may return the status and message of one more refusal.
    """

    def __init__(self, provider="openai", models=("alpha", "beta", "gamma"), key=KEY, page_size=2, certificate=None):
        self.provider, self.dialect = provider, PROVIDERS[provider].dialect
        self.models, self.key, self.page_size = list(models), key, page_size
        self.rule = lambda _: None
        self.seen, self.delay, self._fixed, self._closed = [], 0, None, threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"
        self.endpoint = self.origin + ("/v1" if self.dialect == "openai" else "")

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def save(self, wb, name="default", **arguments):
        """Save a credential for this server, and return its id."""
        arguments = {"key": self.key, "endpoint": self.endpoint} | arguments
        return wb.source.feature(AccountsService).save(self.provider, name, **arguments).id

    def answer(self, status, body, **headers):
        self._fixed = status, body, {name.replace("_", "-"): value for name, value in headers.items()}

    def fail(self, status, message="It went wrong", **headers):
        self.answer(*self._error(status, message)[:2], **headers)

    def _error(self, status, message):
        if self.dialect == "anthropic":
            error = {"type": _ANTHROPIC_ERRORS.get(status, "rate_limit_error"), "message": message}
            return status, {"type": "error", "error": error}, {}
        if self.dialect == "openai":
            error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
            return status, {"error": error}, {}
        error = {"code": status, "message": message, "status": _GOOGLE_ERRORS.get(status, "RESOURCE_EXHAUSTED")}
        return status, {"error": error}, {}

    def _refusal(self, seen):
        header = {"anthropic": "x-api-key", "openai": "authorization"}.get(self.dialect, "x-goog-api-key")
        given = seen.headers.get(header, "")
        is_public = self.provider == "openrouter" and seen.path == "/v1/models"
        if self.key is None or is_public or given == (f"Bearer {self.key}" if self.dialect == "openai" else self.key):
            return None
        if self.dialect == "google":
            return self._error(400, "API key not valid. Please pass a valid API key.")
        return self._error(401, f"Incorrect API key provided: {given.removeprefix('Bearer ')}")

    def reply(self, seen):
        self.seen.append(seen)
        self._closed.wait(self.delay)
        if early := self._fixed or self._refusal(seen):
            return early
        if refusal := self.rule(seen):
            return self._error(*refusal)
        if self.dialect == "anthropic" and "anthropic-version" not in seen.headers:
            return self._error(400, "anthropic-version: header is required")
        body = self._listing(seen) if seen.method == "GET" else self._completion(seen)
        return (200, body, {}) if body is not None else self._error(404, "No such path or model")

    def _listing(self, seen):
        match self.dialect, seen.path:
            case "openai", "/v1/models":
                return {"object": "list", "data": [{"id": each, "object": "model"} for each in self.models]}
            case "openai", "/v1/key" if self.provider == "openrouter":
                return {"data": {"label": "test", "usage": 0, "limit": None, "is_free_tier": False}}
            case "anthropic", "/v1/models":
                start = self.models.index(seen.query["after_id"]) + 1 if "after_id" in seen.query else 0
                page = self.models[start : start + self.page_size]
                limits = {"max_input_tokens": 200_000, "max_tokens": 64_000}
                data = [{"type": "model", "id": each, "display_name": each.title(), **limits} for each in page]
                ends = {"first_id": page[0], "last_id": page[-1]} if page else {"first_id": None, "last_id": None}
                return {"data": data, "has_more": start + self.page_size < len(self.models), **ends}
            case "google", "/v1beta/models":
                start = int(seen.query.get("pageToken", 0))
                end, limits = start + self.page_size, {"inputTokenLimit": 1_048_576, "outputTokenLimit": 65_536}
                page = [{"name": f"models/{m}", "displayName": m.title(), **limits} for m in self.models[start:end]]
                more = {"nextPageToken": str(end)} if end < len(self.models) else {}
                return {"models": page, **more} if page else {}
        return None

    def _completion(self, seen):
        in_path, _, method = seen.path.rpartition("/models/")[2].rpartition(":")
        model = in_path or seen.body.get("model")
        if method == "countTokens":
            return {"totalTokens": 1}
        if model not in self.models:
            return None
        if method == "generateContent":
            candidate = {"content": {"role": "model", "parts": [{"text": "OK"}]}, "finishReason": "STOP"}
            return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 1}}
        match self.dialect, seen.path:
            case "anthropic", "/v1/messages":
                message = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "OK"}]}
                usage = {"input_tokens": 5, "output_tokens": 1}
                return {"id": "msg_1", "model": model, "stop_reason": "end_turn", "usage": usage, **message}
            case "openai", "/v1/chat/completions":
                choice = {"index": 0, "message": {"role": "assistant", "content": "OK"}, "finish_reason": "stop"}
                usage = {"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 6}
                return {"id": "c1", "object": "chat.completion", "model": model, "choices": [choice], "usage": usage}
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
        seen = Seen(self.command, url.path, dict(parse_qsl(url.query)), self.headers, json.loads(sent or "null"))
        status, body, headers = self.server.owner.reply(seen)
        content, kind = (body, "text/html") if isinstance(body, bytes) else (json.dumps(body).encode(), None)
        try:
            self.send_response(status)
            for name, value in {"content-type": kind or "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            return

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        return


def serving(provider):
    """A refusal ends an agent at once, and by then the key has arrived."""
    server = LoopbackProvider(provider)
    server.fail(400, "Stop here")
    return server
