"""Search skills.sh, or a marketplace that answers like it."""

from http.client import HTTPException
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import msgspec

from workbench.context.skills.models import Hit
from workbench.errors import WorkbenchError
from workbench.files.masking import mask
from workbench.home import Home

__all__ = ["search"]

# The variable is the one that the `skills` installer honours.
_VARIABLE, _DEFAULT = "SKILLS_API_URL", "https://skills.sh"
_HITS = 50
_MAX_BYTES = 2_000_000
_TIMEOUT_SECONDS = 10


class _Answer(msgspec.Struct):
    skills: list[Hit]


def search(home: Home, query: str, marketplace: str | None) -> list[Hit]:
    base = (marketplace or home.environ.get(_VARIABLE) or _DEFAULT).rstrip("/")
    if not base.startswith(("https://", "http://")):
        raise WorkbenchError(f"{mask(base)!r} is not the web address of a marketplace.")
    if not query.strip():
        raise WorkbenchError("Type what to search for.")
    url = f"{base}/api/search?{urlencode({'q': query.strip(), 'limit': _HITS})}"
    try:
        with urlopen(Request(url, headers={"User-Agent": "agent-workbench"}), timeout=_TIMEOUT_SECONDS) as answer:  # noqa: S310
            return msgspec.json.decode(answer.read(_MAX_BYTES), type=_Answer).skills[:_HITS]
    except msgspec.DecodeError as error:
        raise WorkbenchError(f"{mask(base)} did not answer with a list of skills: {error}.") from None
    except (OSError, HTTPException, ValueError) as error:
        raise WorkbenchError(f"{mask(base)} cannot be searched: {getattr(error, 'reason', error)}.") from None
