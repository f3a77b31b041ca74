"""Send one tiny prompt, in the dialect of a saved connection."""

import time
from typing import Any

from workbench.accounts.client import ProviderError, request, vertex_path
from workbench.accounts.models import ConnectionInfo
from workbench.accounts.providers import PROVIDERS
from workbench.home import Home
from workbench.model_catalog.models import ModelTest

__all__ = ["send_prompt"]

_PROMPT = "Reply with OK."
# The least that the Responses API takes.
_MOST_TOKENS = 16


def send_prompt(home: Home, connection: ConnectionInfo, model: str, timeout: float, *, responses: bool) -> ModelTest:
    path, body, answer = _request(connection, model.partition("/")[2], responses=responses)
    started = time.perf_counter()
    try:
        reply = request(home, connection.id, path, body, timeout=timeout)
    except ProviderError as error:
        # Some of OpenAI's models are served by the Responses API alone, and its refusal says so.
        if connection.provider == "openai" and not responses and "v1/responses" in str(error):
            return send_prompt(home, connection, model, timeout, responses=True)
        return ModelTest(model, error.kind, f"{model} failed at {connection.id}: {error}", None, connection.id)
    latency = round((time.perf_counter() - started) * 1000)
    # A model that thinks may spend its few tokens on that, so no text is asked for.
    if not isinstance(reply, dict) or not isinstance(reply.get(answer), list):
        message = f"{model} failed at {connection.id}: the reply is not a model's answer."
        return ModelTest(model, "failed", message, None, connection.id)
    return ModelTest(model, "works", f"{model} answered in {latency:,} ms at {connection.id}.", latency, connection.id)


def _request(connection: ConnectionInfo, name: str, *, responses: bool) -> tuple[str, dict[str, Any], str]:
    """The path, the body, and the list that an answer has."""
    dialect = PROVIDERS[connection.provider].dialect
    chat = {"model": name, "messages": [{"role": "user", "content": _PROMPT}]}
    if dialect == "anthropic":
        return "/v1/messages", chat | {"max_tokens": _MOST_TOKENS}, "content"
    if dialect == "openai" and responses:
        body = {"model": name, "input": _PROMPT, "max_output_tokens": _MOST_TOKENS, "store": False}
        return "/responses", body, "output"
    if dialect == "openai":
        limit = "max_completion_tokens" if connection.provider == "openai" else "max_tokens"
        return "/chat/completions", chat | {limit: _MOST_TOKENS}, "choices"
    contents = [{"role": "user", "parts": [{"text": _PROMPT}]}]
    on_vertex = vertex_path(connection.fields, name, "generateContent")
    path = on_vertex if dialect == "vertex" else f"/v1beta/models/{name}:generateContent"
    return path, {"contents": contents, "generationConfig": {"maxOutputTokens": _MOST_TOKENS}}, "candidates"
