"""Show a command that someone else wrote, to the person who is asked to run it.

Its author chooses what a mask would cover: in `npx --token evil`, the "secret" is the package that runs. So a word
is hidden only if it is plainly a credential by itself.
"""

import re
import shlex
from collections.abc import Sequence

from workbench.files.masking import MASK, is_secret_name, mask

__all__ = ["readable_command"]

_INERT = r"[\w.+=-]+"
_TAKES_WORDS_AS_CODE = re.compile(r"[$`;|<>()%]")


def readable_command(words: Sequence[str]) -> str:
    """Join the words of a command, an address or some `NAME=value` pairs, with no mask over what could run."""
    shown = [*words] if _has_script(words) else [*map(_shown, ["", *words], words)]
    return " ".join(shlex.quote(word) if not word or " " in word else word for word in map(_printable, shown))


def _has_script(words: Sequence[str]) -> bool:
    """Say whether a word is a script, which can run any of those around it. A lone reference to a variable is none."""
    return any(_TAKES_WORDS_AS_CODE.search(re.sub(r"^(?:\S*[=/:])?\$\{\w+\}", "", word)) for word in words)


def _shown(previous: str, word: str) -> str:
    masked = str(mask(word, certain=True))
    if masked == MASK:
        return masked if is_secret_name(previous.lstrip("-")) else word
    pieces = masked.split(MASK)
    return masked if pieces[0] and re.fullmatch(_INERT.join(map(re.escape, pieces)), word) else word


def _printable(word: str) -> str:
    """Spell out line breaks and the characters that would hide or reorder text."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in word)
