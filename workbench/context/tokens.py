"""Estimate tokens offline: o200k's count, scaled for model families whose own tokenizer is not public."""

import re
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from typing import Any, Literal, Self

import msgspec

from workbench.errors import FileError, NewerFileError
from workbench.files import disk
from workbench.files.disk import is_dir
from workbench.files.records import read_record
from workbench.home import Home

__all__ = ["Kind", "TokenCounts", "estimate_tokens"]

Kind = Literal["json", "markdown", "code"]

# Tokens per o200k token. Claude's tokenizer changed after release 4.6.
_OLDER_CLAUDE = {"json": 1.09, "markdown": 1.19, "code": 1.24}
_NEWER_CLAUDE = {"json": 1.52, "markdown": 1.55, "code": 1.67}
_LAST_OLDER_CLAUDE = (4, 6)
_CLAUDE = re.compile(r"(?i)claude|opus|sonnet|haiku|fable")
_RELEASE = re.compile(r"(?<!\d)(\d)(?:[-.](\d))?(?![\dm])")
_VERSION = 1
_MOST_KEPT = 50_000


@cache
def _encoding() -> Any:
    import quicktok

    return quicktok.get_encoding("o200k_base")


def _o200k(text: str) -> int:
    return len(_encoding().encode_ordinary(text.encode(errors="replace").decode())) if text else 0


@cache
def _scale(model: str, kind: Kind) -> float:
    """An alias such as `opus`, with no release number, means the newest."""
    if not _CLAUDE.search(model):
        return 1
    release = _RELEASE.search(model)
    is_older = release is not None and (int(release[1]), int(release[2] or 0)) <= _LAST_OLDER_CLAUDE
    return (_OLDER_CLAUDE if is_older else _NEWER_CLAUDE)[kind]


def estimate_tokens(text: str, model: str = "", kind: Kind = "markdown") -> int:
    return round(_o200k(text) * _scale(model, kind))


class _Stored(msgspec.Struct):
    version: int = _VERSION
    counts: dict[str, int] = {}
    """By a hash of the text, oldest first."""


class TokenCounts:
    """Estimates for Markdown, kept between runs: loading the tokenizer takes longer than all else in a listing."""

    def __init__(self, home: Home) -> None:
        self._file = home.data / "token-counts.json"
        self._by_text: dict[str, int] = {}
        self._stored, self._has_more, self._is_ours = _Stored(), False, True

    def __enter__(self) -> Self:
        try:
            self._stored = read_record(self._file, _Stored, _VERSION) or self._stored
        except FileError as error:
            self._is_ours = not isinstance(error, NewerFileError)
        return self

    def __exit__(self, *_: object) -> None:
        # Only looking at a home is no reason to make a folder in it.
        if self._has_more and self._is_ours and is_dir(self._file.parent):
            latest = dict([*self._stored.counts.items()][-_MOST_KEPT:])
            with suppress(FileError):
                disk.write_whole(self._file, msgspec.json.encode(_Stored(counts=latest)))

    def estimate(self, text: str, model: str) -> int:
        if text not in self._by_text:
            key, counts = blake2b(text.encode(errors="replace"), digest_size=8).hexdigest(), self._stored.counts
            if key not in counts:
                counts[key], self._has_more = _o200k(text), True
            self._by_text[text] = counts[key]
        return round(self._by_text[text] * _scale(model, "markdown"))
