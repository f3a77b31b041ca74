"""One spelling for a shortcut, however an agent writes it."""

import re

__all__ = ["normalise"]

_MODIFIERS = {
    **dict.fromkeys(("ctrl", "control"), "ctrl"),
    **dict.fromkeys(("alt", "opt", "option"), "alt"),
    "shift": "shift",
    **dict.fromkeys(("cmd", "command", "super", "win"), "cmd"),
    "fn": "fn",
    "hyper": "hyper",
}
_ORDER = [*dict.fromkeys(_MODIFIERS.values())]
_MODIFIER = re.compile(rf"(?i)({'|'.join(_MODIFIERS)}|meta)[+-](?=.)")
_NAMES = {
    "return": "enter",
    "esc": "escape",
    "del": "delete",
    "minus": "-",
    "pgup": "pageup",
    "page-up": "pageup",
    "pgdn": "pagedown",
    "pgdown": "pagedown",
    "page-down": "pagedown",
}


def normalise(keys: str, meta: str = "cmd") -> str:
    """Such as `ctrl+shift+k ctrl+s`. Agents differ on which key `meta` is."""
    return " ".join(_stroke(each, meta) for each in re.sub(r"(?<=\w) ?\+ ?(?=\w)", "+", keys).split())


def _stroke(text: str, meta: str) -> str:
    held, position = set(), 0
    while found := _MODIFIER.match(text, position):
        held.add(_MODIFIERS.get(found[1].lower(), meta))
        position = found.end()
    key = text[position:]
    if not held and len(key) == 1 and key.isupper():
        held.add("shift")
    return "+".join([*sorted(held, key=_ORDER.index), _NAMES.get(key.lower(), key.lower())])
