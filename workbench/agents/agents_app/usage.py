"""Token usage from the Agents app's daily history."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Raw, Struct

from workbench.agents.agents_app import paths
from workbench.agents.facets.usage import CALENDAR_DAY, INCOMPLETE, Count, Money, Reading, Tags, UsageReader, hashed
from workbench.files.lines import read_whole
from workbench.home import Home

__all__ = ["FACET"]

# Their own logs are read, and nothing would tell which requests are the same. "" could be any of them.
_READ_ELSEWHERE = {"claude", "codex", "gemini", "opencode", ""}


class _Bucket(Struct, rename="camel"):
    cost: dict[str, Money] = {}
    input_tokens: Count = 0
    output_tokens: Count = 0
    thought_tokens: Count = 0
    cached_read_tokens: Count = 0
    cached_write_tokens: Count = 0
    turns: Annotated[int, Meta(ge=0, le=10**9)] = 0
    unpriced_turns: Count = 0


class _History(Struct):
    days: dict[date, Raw] = {}


class AgentsAppUsage(UsageReader):
    """The history gives a row per day and runtime. Four other files describe the same money, and are never added."""

    incomplete = "some turns had no price"
    remark = (
        "only the runtimes whose own logs are not read count here, by the day and with turns as requests. "
        "What it ran through Claude Code, Codex, Gemini CLI or OpenCode is under those agents"
    )

    def folders(self, home: Home) -> list[Path]:
        return [paths.root(home)]

    def logs(self, folder: Path) -> Iterable[str]:
        return map(str, folder.glob("usage-history.json"))

    def read(self, reading: Reading) -> None:
        history = reading.decode(read_whole(reading.path), _History, "the file")
        for day, stored in history.days.items() if history else ():
            noon = datetime.combine(day, time(12), UTC).timestamp()
            runtimes = reading.decode(bytes(stored), dict[str, _Bucket], str(day)) or {}
            for runtime in runtimes.keys() - _READ_ELSEWHERE:
                _add(reading, f"agents-app {day} {runtime}", noon, runtime, runtimes[runtime])


def _add(reading: Reading, identity: str, noon: float, runtime: str, bucket: _Bucket) -> None:
    counts = (bucket.input_tokens, bucket.output_tokens, bucket.cached_read_tokens, bucket.cached_write_tokens)
    costs = {unit: amount for unit, amount in sorted(bucket.cost.items()) if amount}
    flags = CALENDAR_DAY | INCOMPLETE if bucket.unpriced_turns and costs else CALENDAR_DAY
    # The first currency's row carries the counts.
    for number, unit in enumerate(costs or ["USD"]):
        reading.add(
            hashed(f"{identity} {number}"),
            noon,
            Tags(f"{runtime} (model unknown)", grain="day", unit=unit),
            (0, 0, 0, 0) if number else counts,
            reasoning=0 if number else bucket.thought_tokens,
            requests=0 if number else bucket.turns,
            reported=costs.get(unit),
            flags=flags,
        )


FACET = AgentsAppUsage()
