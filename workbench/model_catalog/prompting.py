"""Send one tiny prompt, in the dialect of a saved connection."""

import time
from typing import Any, NamedTuple

from workbench.accounts.client import ProviderError, request
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.records import ConnectionInfo
from workbench.accounts.vertex import vertex_path
from workbench.agents.facets.credentials import strings_in
from workbench.files.keys import lookup
from workbench.files.masking import mask
from workbench.home import Home
from workbench.model_catalog.records import ModelTest

__all__ = ["send_prompt"]

_QUESTION = "Reply with OK."
# The least that the Responses API takes.
_MOST_TOKENS = 16
_REASON_NAMES = {"finish_reason", "stop_reason", "finishReason", "reason", "blockReason"}
_OUT_OF_TOKENS = {"length", "max_tokens", "MAX_TOKENS", "max_output_tokens"}
# Azure and OpenAI may report that with HTTP 400.
_OUT_OF_TOKENS_ERROR = "max_tokens or model output limit was reached"
_THOUGHT_ONLY = f" It used the test's {_MOST_TOKENS} tokens before it wrote any text."
_LONGEST_REASON = 40


class _Prompt(NamedTuple):
    """One way to ask a model. `holder` is the part of the reply with its text."""

    path: str
    body: dict[str, Any]
    holder: str


def send_prompt(home: Home, connection: ConnectionInfo, model: str, timeout: float, *, responses: bool) -> ModelTest:
    prompt, others = _prompts(connection, model.partition("/")[2], responses=responses)
    while True:
        started = time.perf_counter()
        try:
            remark = _judge(request(home, connection.id, prompt.path, prompt.body, timeout=timeout), prompt.holder)
        except ProviderError as error:
            if advised := next((words for words in others if words in str(error)), None):
                prompt = others.pop(advised)
                continue
            if _OUT_OF_TOKENS_ERROR not in str(error):
                return ModelTest(model, error.kind, f"{model} failed at {connection.id}: {error}", None, connection.id)
            remark = _THOUGHT_ONLY
        latency = round((time.perf_counter() - started) * 1000)
        message = f"{model} answered in {latency:,} ms at {connection.id}.{remark}"
        return ModelTest(model, "works", message, latency, connection.id)


def _judge(reply: Any, holder: str) -> str:
    """Raise unless the reply shows that a model ran, and return what else there is to say of it."""
    if any(path[-1] in {"text", "content"} and text for path, text in strings_in(lookup(reply, (holder,)), ("",))):
        return ""
    reasons = [text for path, text in strings_in(reply, ("",)) if path[-1] in _REASON_NAMES]
    # Gemini may leave out a candidate that is all thought.
    if _OUT_OF_TOKENS.intersection(reasons) or lookup(reply, ("usageMetadata", "thoughtsTokenCount")):
        return _THOUGHT_ONLY
    why = f" ({mask(reasons[0])[:_LONGEST_REASON]!r})" if reasons else ""
    raise ProviderError("failed", f"the reply holds no answer{why}.")


def _prompts(connection: ConnectionInfo, name: str, *, responses: bool) -> tuple[_Prompt, dict[str, _Prompt]]:
    """Return the first way to ask, and other ways by the words with which a refusal advises them."""
    dialect = PROVIDERS[connection.provider].dialect
    chat = {"model": name, "messages": [{"role": "user", "content": _QUESTION}]}
    if dialect == "anthropic":
        return _Prompt("/v1/messages", chat | {"max_tokens": _MOST_TOKENS}, "content"), {}
    if dialect == "openai":
        body = {"model": name, "input": _QUESTION, "max_output_tokens": _MOST_TOKENS, "store": False}
        by_responses = _Prompt("/responses", body, "output")
        newer = _Prompt("/chat/completions", chat | {"max_completion_tokens": _MOST_TOKENS}, "choices")
        older = _Prompt("/chat/completions", chat | {"max_tokens": _MOST_TOKENS}, "choices")
        if responses:
            return by_responses, {}
        if connection.provider == "openai":
            return newer, {"v1/responses": by_responses}
        # Servers that do not know the newer name may ignore it, and then answer with no limit at all.
        return older, {"max_completion_tokens": newer}
    if dialect == "vertex":
        path = vertex_path(connection.endpoint, connection.fields, name, "generateContent")
    else:
        path = f"/v1beta/models/{name}:generateContent"
    contents = [{"role": "user", "parts": [{"text": _QUESTION}]}]
    generation = {"maxOutputTokens": _MOST_TOKENS}
    return _Prompt(path, {"contents": contents, "generationConfig": generation}, "candidates"), {}
