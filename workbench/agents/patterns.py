"""Patterns from users' files, matched in linear time by Rust's regex crate, which pydantic-core carries."""

from collections.abc import Callable
from functools import lru_cache

__all__ = ["PatternError", "rust_regex"]


class PatternError(ValueError):
    """Why a pattern does not compile. The message does not quote it."""


@lru_cache(maxsize=2048)
def rust_regex(pattern: str) -> Callable[[str], bool]:
    """Compile a pattern into a test of whether it is found anywhere in a text."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")).isinstance_python
    except SchemaError as error:
        raise PatternError(str(error).strip().splitlines()[-1].rpartition("rror: ")[2].rstrip(".")) from None
