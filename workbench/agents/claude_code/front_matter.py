"""What Claude Code makes of front matter that is not valid YAML."""

import re

from workbench.files.front_matter import FrontMatter, quoted, repaired

__all__ = ["recovered"]

_PAIR = re.compile(r"^(?P<key>[A-Za-z_-]+):[ \t]+(?P<value>.+)$", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"""(?!(["']).*\1$).*(?:[{}[\]*&#!|>%@`]|: )""")
_TABS = re.compile(r"^\t+", re.MULTILINE)


def recovered(matter: FrontMatter) -> FrontMatter:
    """Read it again as Claude Code does: with each value quoted that holds a sign of YAML's, even a folding `>`."""
    if not matter.error:
        return matter
    as_written = repaired(matter, matter.block, takes_repeats=True)
    block = _PAIR.sub(lambda pair: quoted(pair) if _NEEDS_QUOTES.match(pair["value"]) else pair[0], matter.block)
    block = _TABS.sub(lambda tabs: "  " * len(tabs[0]), block)
    return as_written if as_written.fields else repaired(matter, block, takes_repeats=True)
