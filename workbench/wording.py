"""Figures in words, as pages, commands and reports share them."""

__all__ = ["money", "plural"]

_CENT = 0.01


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def money(usd: float) -> str:
    return f"${usd:,.2f}" if abs(usd) >= _CENT or not usd else f"${usd:.4f}"
