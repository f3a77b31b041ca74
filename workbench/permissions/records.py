"""What an agent would answer to a call, as plain data."""

from msgspec import Struct

from workbench.agents.facets.permissions import Answer, Rule, Step

__all__ = ["Judge", "Verdict"]


class Judge(Struct, frozen=True):
    """An agent whose verdicts are known, and what each of its tools takes."""

    agent: str
    name: str
    tools: dict[str, str]


class Verdict(Struct, frozen=True):
    """What an agent would do with a call, the rule that decides, and the answer for each part."""

    agent: str
    tool: str
    verdict: Answer
    reason: str
    rule: Rule | None
    steps: list[Step]
    notes: list[str]
