"""Instruction files, with one that is too long and one that an agent passes over."""

from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.home import Home

__all__ = ["write"]

_OWN = """# How I work

- Run the tests before saying that something is done.
- Keep commits small, and say why in the message.
- Ask before adding a dependency.
"""
_SHOP = """# Storefront

A TypeScript shop. Run `npm test` before each commit.

## Layout
- `src/catalog` lists products, `src/cart` holds the basket, and `src/checkout` takes payment.
- Pages are rendered on the server. Client code lives in files ending `.client.ts`.

## Rules
- Money is an integer number of cents, with its currency beside it.
- Every text that a customer sees goes through `t()`.
- Never log an address, a card or an email.
"""
_RESOURCES = ("products", "variants", "prices", "carts", "orders", "refunds", "coupons", "reviews", "shipments")
_VERBS = {"GET": "Reads", "POST": "Creates", "PATCH": "Changes", "DELETE": "Archives"}


def _api_reference() -> str:
    sections = (
        f"## {verb} /v2/{resource}\n{does} {resource}. It needs the `{resource}:{verb.lower()}` scope, takes an "
        "`Idempotency-Key` header, and answers 409 if the record changed since it was read.\n"
        for resource in _RESOURCES
        for verb, does in _VERBS.items()
    )
    return "\n".join(["# API reference\n", *sections])


def write(home: Home, projects: list[Path]) -> None:
    shop = projects[0]
    files = {
        home.path / ".claude/CLAUDE.md": _OWN,
        home.path / ".agents/AGENTS.md": "# For every agent\n\nAnswer briefly. Use British spelling.\n",
        shop / "AGENTS.md": _SHOP,
        shop / "CLAUDE.md": "# Notes for Claude\n\nThe endpoints are in @docs/api.md\n",
        shop / "docs/api.md": _api_reference(),
        shop / ".claude/rules/style.md": "Prefer named exports. Keep components under 150 lines.\n",
        shop / ".claude/rules/tests.md": '---\npaths: ["**/*.test.ts"]\n---\nTests use the real database.\n',
        shop / "src/checkout/AGENTS.md": "Changes here need a second reviewer.\n",
    }
    for file, text in files.items():
        write_file(file, text)
