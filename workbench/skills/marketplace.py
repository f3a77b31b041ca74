"""Search skills.sh, or a marketplace that answers like it."""

import msgspec

from workbench.files import downloading
from workbench.home import Home
from workbench.skills.records import Hit

__all__ = ["search"]

# The variable is the one that the `skills` installer honours.
_VARIABLE, _DEFAULT = "SKILLS_API_URL", "https://skills.sh"
_HITS = 50


class _Answer(msgspec.Struct):
    skills: list[Hit]


def search(home: Home, query: str, marketplace: str | None) -> list[Hit]:
    base = (marketplace or home.environ.get(_VARIABLE) or _DEFAULT).rstrip("/")
    asked = {"q": query.strip(), "limit": _HITS}
    return downloading.search(f"{base}/api/search", asked, _Answer, "a marketplace of skills").skills[:_HITS]
