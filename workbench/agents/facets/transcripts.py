"""A conversation as a list of steps, the same for every agent."""

from typing import Literal

from msgspec import Struct

__all__ = ["SAMPLE", "Step"]


class Step(Struct, frozen=True):
    """One step of a conversation. `text` is a message, a thought, a tool call's summary, or a notice."""

    kind: Literal["user", "reply", "thinking", "tool", "subagent", "shell", "cache", "compaction", "receipt", "notice"]
    text: str
    name: str = ""
    input: str = ""
    output: str = ""
    diff: str = ""
    time: float = 0
    """Seconds since 1970, or 0 where the log has none."""
    call: str = ""
    """The id by which a tool call's result finds it."""
    message: int = 0
    """Its number among the conversation's prompts and replies, from 1."""


# Invented, to preview the Interface settings.
SAMPLE = [
    Step("user", "The cart total is off by a cent. Find out why and fix it."),
    Step("cache", "The prompt cache had expired, so the context was sent again."),
    Step("thinking", "Rounding each line before summing would do that. Read the total first."),
    Step(
        "tool",
        "src/cart.py",
        "Read",
        '{"file_path": "src/cart.py"}',
        "return sum(round(line.price, 2) for line in lines)",
    ),
    Step("subagent", "Find other callers", "Explore", output="Only checkout.py calls total()."),
    Step(
        "tool",
        "src/cart.py",
        "Edit",
        '{"file_path": "src/cart.py", "old_string": "sum(round(", "new_string": "round(sum("}',
        diff="-return sum(round(line.price, 2) for line in lines)\n+return round(sum(line.price for line in lines), 2)",
    ),
    Step("reply", "Each line was rounded before the sum. It now rounds once, at the end."),
    Step("receipt", "build · 14 s · $0.04 · 21,300 tokens"),
    Step(
        "shell",
        "pytest -v",
        output="\n".join([*(f"test_cart.py::test_total_{n} PASSED" for n in range(12)), "12 passed"]),
    ),
]
