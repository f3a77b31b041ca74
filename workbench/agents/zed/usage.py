"""Zed's thread database."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from msgspec import Struct, structs

from workbench.agents.usage import (
    CUMULATIVE,
    INCOMPLETE,
    Count,
    Reading,
    Tags,
    UsageReader,
    columns_of,
    hashed,
    open_database,
    seconds,
)
from workbench.home import Home

__all__ = ["FACET", "ZedUsage", "data_folder"]

_MAX_THREAD_BYTES = 200_000_000


class _Usage(Struct, frozen=True):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0


class _Model(Struct, frozen=True):
    provider: str = ""
    model: str = ""


class _Thread(Struct):
    model: _Model | None = None
    cumulative_token_usage: _Usage | None = None
    request_token_usage: dict[str, _Usage] | list[_Usage] | None = None


class _State(Struct):
    updated: dict[str, str] = {}


def data_folder(home: Home) -> Path:
    if home.platform == "linux":
        return (home.variable_path("FLATPAK_XDG_DATA_HOME") or home.xdg("data")) / "zed"
    return (home.application_support if home.platform == "macos" else home.app_data("Local")) / "Zed"


class ZedUsage(UsageReader):
    """A thread has only totals, so each read records them and the ledger takes the increase."""

    incomplete = "some threads have no total, only the last request of each message"
    remark = (
        "it keeps only a total and one model per thread, so days, prices and request counts are approximate, "
        "and inline assists and commit messages are not in them"
    )

    def folders(self, home: Home) -> list[Path]:
        return [data_folder(home) / "threads"]

    def logs(self, folder: Path) -> Iterable[str]:
        return map(str, folder.glob("threads.db"))

    def read(self, reading: Reading) -> None:
        state = reading.state(_State)
        with open_database(reading.path) as database:
            present = columns_of(database, "threads")
            optional = ", ".join(name if name in present else "NULL" for name in ("parent_id", "folder_paths"))
            threads = database.execute(f"SELECT id, updated_at, {optional} FROM threads").fetchall()  # noqa: S608
            for thread_id, updated, parent, folders in threads:
                if state.updated.get(thread_id) == updated:
                    continue
                stored = database.execute("SELECT data_type, data FROM threads WHERE id = ?", (thread_id,)).fetchone()
                tags = Tags(session=parent or thread_id, subagent=thread_id if parent else "", grain="thread")
                try:
                    time, data = seconds(datetime.fromisoformat(updated)), inflate(*stored)
                except (ValueError, TypeError):
                    reading.report(f"thread {thread_id} cannot be read")
                    continue
                if thread := reading.decode(data, _Thread, f"thread {thread_id}"):
                    _add(reading, thread, time, structs.replace(tags, cwd=(folders or "").partition("\n")[0]))
                state.updated[thread_id] = updated


def inflate(kind: str, data: bytes) -> bytes:
    if kind != "zstd":
        return data
    import zstandard

    stream, pieces, size = zstandard.ZstdDecompressor().stream_reader(data), [], 0
    try:
        while size < _MAX_THREAD_BYTES and (piece := stream.read(1 << 20)):
            pieces.append(piece)
            size += len(piece)
    except zstandard.ZstdError as error:
        raise ValueError(error) from None
    return b"".join(pieces)


def _add(reading: Reading, thread: _Thread, time: float, tags: Tags) -> None:
    recorded = thread.request_token_usage or []
    requests = [structs.astuple(each) for each in (recorded.values() if isinstance(recorded, dict) else recorded)]
    total = [count or 0 for count in structs.astuple(thread.cumulative_token_usage or _Usage())]
    summed = [sum(request[index] or 0 for request in requests) for index in range(len(total))]
    fresh, output, read, write = counts = [*map(max, total, summed)]
    if any(counts):
        model = thread.model or _Model()
        reading.add(
            hashed(f"zed {tags.subagent or tags.session} {counts}"),
            time,
            structs.replace(tags, model=model.model, provider=model.provider),
            (fresh, output, read, write),
            requests=max(sum(map(any, requests)), 1),
            flags=CUMULATIVE | INCOMPLETE * (counts != total),
        )


FACET = ZedUsage()
