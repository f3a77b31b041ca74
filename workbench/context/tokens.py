"""Estimate tokens offline: o200k's count, scaled for model families whose own tokenizer is not public."""

import re
from functools import cache, lru_cache
from typing import Any, Literal

__all__ = ["Kind", "estimate_tokens"]

Kind = Literal["json", "markdown", "code"]

# Tokens per o200k token. Claude's tokenizer changed after release 4.6.
_OLDER_CLAUDE = {"json": 1.09, "markdown": 1.19, "code": 1.24}
_NEWER_CLAUDE = {"json": 1.52, "markdown": 1.55, "code": 1.67}
_LAST_OLDER_CLAUDE = (4, 6)
_CLAUDE = re.compile(r"(?i)claude|opus|sonnet|haiku|fable")
_RELEASE = re.compile(r"(?<!\d)(\d)(?:[-.](\d))?(?![\dm])")


@cache
def _encoding() -> Any:
    import quicktok

    return quicktok.get_encoding("o200k_base")


@lru_cache(maxsize=4096)
def _o200k(text: str) -> int:
    return len(_encoding().encode_ordinary(text.encode(errors="replace").decode())) if text else 0


def estimate_tokens(text: str, model: str = "", kind: Kind = "markdown") -> int:
    """An alias such as `opus`, with no release number, means the newest."""
    if not _CLAUDE.search(model):
        return _o200k(text)
    release = _RELEASE.search(model)
    is_older = release is not None and (int(release[1]), int(release[2] or 0)) <= _LAST_OLDER_CLAUDE
    return round(_o200k(text) * (_OLDER_CLAUDE if is_older else _NEWER_CLAUDE)[kind])
