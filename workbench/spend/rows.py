"""The ledger's records as NumPy arrays, and which copy of a request is the true one."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from workbench.agents.usage import ROW_FIELDS, Tags
from workbench.spend.ledger import Part

__all__ = ["COUNTS", "ROW", "Array", "columns", "joined", "pack", "take", "unpack", "winners"]

Array = NDArray[Any]

ROW = np.dtype([(name, f"<{code}") for name, code in ROW_FIELDS.items()])
COUNTS = ("input", "output", "cache_read", "cache_write")

_CACHED_ROWS = 8192
_decode_tags = msgspec.msgpack.Decoder(list[Tags]).decode


def unpack(part: Part) -> tuple[list[Tags], Array]:
    return _decode_tags(part.tags), np.frombuffer(part.rows, ROW)


def pack(tags: Sequence[Tags], rows: Array) -> Part:
    """Rows with only the tags that they use, each once."""
    used: dict[Tags, int] = {}
    numbers = np.zeros(len(tags), np.uint32)
    # Not `np.unique`, whose first call imports masked arrays and so holds up the spending guard.
    for index in np.flatnonzero(np.bincount(rows["tags"])).tolist():
        numbers[index] = used.setdefault(tags[index], len(used))
    rows = rows.copy()
    rows["tags"] = numbers[rows["tags"]]
    return Part(msgspec.msgpack.encode([*used]), rows.tobytes())


def joined(tag_lists: Sequence[list[Tags]], records: Sequence[bytes]) -> tuple[list[Tags], Array]:
    """Several logs' rows as one array over one list of tags."""
    rows = np.frombuffer(bytearray().join(records), ROW)
    starts = np.cumsum([0, *map(len, tag_lists)], dtype=np.uint32)[:-1]
    rows["tags"] += np.repeat(starts, [len(each) // ROW.itemsize for each in records])
    return [tags for each in tag_lists for tags in each], rows


def take(rows: Array, chosen: Array) -> Array:
    """`rows[chosen]`, many times faster: whole records are copied, not field by field."""
    return rows.view(f"V{ROW.itemsize}")[chosen].view(ROW)


def columns(rows: Array) -> dict[str, Array]:
    """Each field on its own, since arithmetic on a field inside records is several times slower."""
    found = {name: np.empty(len(rows), np.intp if name == "tags" else ROW[name]) for name in ROW_FIELDS}
    for start in range(0, len(rows), _CACHED_ROWS):
        block = rows[start : start + _CACHED_ROWS]
        for name, column in found.items():
            column[start : start + _CACHED_ROWS] = block[name]
    return found


def winners(rows: Array) -> Array:
    """A mask with one row of each key: the most output, then the lowest rank, the earliest, and the first."""
    keys = np.ascontiguousarray(rows["key"])
    order = np.argsort(keys)
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    contested = np.zeros(len(rows), bool)
    contested[order[repeats]] = contested[order[repeats + 1]] = True
    places = np.flatnonzero(contested)
    copies = take(rows, places)
    best_first = np.lexsort((copies["time"], copies["rank"], -copies["output"], copies["key"]))
    _, first = np.unique(copies["key"][best_first], return_index=True)
    contested[places[best_first[first]]] = False
    return ~contested
