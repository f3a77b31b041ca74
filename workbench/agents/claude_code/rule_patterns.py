"""How Claude Code matches the argument of a rule."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from workbench.agents.patterns import PatternError, rust_regex
from workbench.errors import WorkbenchError
from workbench.home import Home

__all__ = ["command_matches", "domain_matches", "path_matches", "tool_matches"]

_LITERAL = re.compile(r"\\([*()])|([?\[])")
_GLOB = re.compile(r"(?s)(?:^|(?<=/))\*\*(?:/|$)|\*+|\[[^\]\[]+\]|\\?.")


def _wildcard(pattern: str, text: str) -> bool:
    """Match a pattern in which only `*` is special."""
    if "*" not in pattern and "\\" not in pattern:
        return pattern == text
    return fnmatchcase(text, _LITERAL.sub(lambda found: f"[{found[1] or found[2]}]", pattern))


def tool_matches(name: str, tool: str) -> bool:
    is_server = name.startswith("mcp__") and name.count("__") == 1
    return _wildcard(f"{name}__*" if is_server else name, tool)


def command_matches(pattern: str, command: str) -> bool:
    pattern = pattern.strip()
    if pattern.endswith(":*"):
        pattern = pattern.removesuffix(":*") + " *"
    takes_bare = pattern.endswith(" *") and pattern.count("*") == 1
    return _wildcard(pattern, command) or (takes_bare and _wildcard(pattern.removesuffix(" *"), command))


def domain_matches(pattern: str, url: str) -> bool:
    try:
        host = urlsplit(url if "//" in url else f"//{url}").hostname or ""
    except ValueError:
        raise WorkbenchError("That is not a URL.") from None
    return _wildcard(pattern.removeprefix("domain:").lower().rstrip("."), host.rstrip("."))


def path_matches(pattern: str, file: Path, home: Home, anchor: Path, *, restricts: bool) -> bool:
    """Match a path as .gitignore does. `//` starts at the root, `~/` at home, and `/` at `anchor`."""
    roots = {"//": Path(file.anchor), "~/": home.path, "/": anchor}
    prefix = next((start for start in roots if pattern.startswith(start)), "")
    root, glob = roots.get(prefix, home.cwd), pattern.removeprefix(prefix or "./").rstrip("/")
    if not file.is_relative_to(root):
        return False
    # A rule that restricts takes `folder/**` at any depth; one that allows takes it only at the top.
    floats = not prefix and "/" not in (glob.removesuffix("/**") if restricts else glob)
    regex = f"(?is)^{'(?:.*/)?' if floats else ''}{_GLOB.sub(_translate, glob)}(?:/.*)?$"
    try:
        return rust_regex(regex)(file.relative_to(root).as_posix())
    except PatternError:
        return False


def _translate(found: re.Match[str]) -> str:
    token = found[0]
    if token == "**" and found.string[found.start() - 1 : found.start()] in {"", "/"} and found.end() == found.endpos:  # noqa: S105
        return ".*"
    if token.startswith("*"):
        return "(?:.*/)?" if token.endswith("/") else "[^/]*"
    if token.startswith("[") and token[1:]:
        return token.replace("[!", "[^")
    return "[^/]" if token == "?" else rf"\x{{{ord(token[-1]):x}}}"  # noqa: S105
