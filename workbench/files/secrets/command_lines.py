"""Find commands in any text, and split them into words.

A command is rarely alone: it sits in a rule, a sentence, a log line or a printed list, inside quotes that a shell's
own grammar would pair wrongly. So reading starts at a program's name or an option, and stops at a stray quote.
"""

import re
from collections.abc import Iterator

from workbench.files.secrets import programs
from workbench.files.secrets.commands import ARGUMENTS, PRINTERS, secrets_among
from workbench.files.secrets.values import Range, trimmed

__all__ = ["secrets_in_commands"]

_PROGRAMS = {
    *programs.OPTIONS,
    *programs.ATTACHED_ONLY,
    *programs.POSITIONS,
    *programs.TAKES_IT_LAST,
    *programs.SETTERS,
    *PRINTERS,
}
_START = re.compile(r"""(?<![\w-])(?:(?P<option>--?[A-Za-z])|(?P<word>[\w-]++)(?:\.exe)?(?=[ \t]|["'][,:]))""")
_BARE = r"""(?:\$\([^()\n]{,300}+\)|\$\{\{[\w .]{,80}+\}\}|[^\s"'`\\;|&]|\\(?!["\r\n])|&(?=[^&\s]))++"""
_WORD = re.compile(
    rf"""(?P<lead>-\w|{_BARE}(?<=[=:%])|)
        (?:"(?P<double>(?:[^"\\\n]|\\.)*+)"?|'(?P<single>(?:[^'\n]|'\\''|'"'"')*+)'?)
    |(?P<bare>{_BARE}|\|(?!\|))""",
    re.VERBOSE,
)
_GAP = re.compile(
    r"""[ \t]*+[:=][ \t]*+\[\s*+  # A key and the start of its list.
    |,\s*+(?=["']) | (?:[ \t]|\\\r?\n)++ | (?=\|) | (?<=\|)""",
    re.VERBOSE,
)
_QUOTES = ('"', "'")
_SUBSTITUTION = re.compile(r"\$\(([^()]++)\)")


def secrets_in_commands(text: str, *, certain: bool, prints_secret: bool = False) -> Iterator[Range]:
    read_up_to = 0
    for start in _START.finditer(text):
        if start.start() < read_up_to or not _starts_command(text, start):
            continue
        words = [*_words(text, start)]
        read_up_to = words[-1].end()
        for index, offset in secrets_among([*map(_content, words)], certain=certain, prints_secret=prints_secret):
            yield _place(words[index], offset)
        for first, last in (inner for found in words for inner in _inner_commands(found)):
            inside = secrets_in_commands(text[first:last], certain=certain, prints_secret=prints_secret)
            yield from ((first + begin, first + end) for begin, end in inside)


def _starts_command(text: str, start: re.Match[str]) -> bool:
    word = start["word"]
    if word == ARGUMENTS:
        return "[" in text[start.end() : start.end() + 5]
    # PowerShell's commands have a hyphen, and come in any case.
    return not word or word in _PROGRAMS or ("-" in word and word.lower() in _PROGRAMS)


def _words(text: str, start: re.Match[str]) -> Iterator[re.Match[str]]:
    """Split a command into words. The first may be an item of a printed list, with a quote before it or after it."""
    position = start.start()
    if start["option"] and text[position - 1 : position] in _QUOTES:
        position -= 1
    while word := _WORD.match(text, position):
        yield word
        is_item = word.end() == start.end() and text.startswith(_QUOTES, word.end())
        if (gap := _GAP.match(text, word.end() + 1 if is_item else word.end())) is None:
            return
        position = gap.end()


def _content(word: re.Match[str]) -> str:
    """Give a word without its quotes. An unquoted one ends at an escaped line break, which is how a log writes one."""
    if word["bare"]:
        return trimmed(word["bare"].partition("\\n")[0])
    return word["lead"] + word[word.lastgroup or 0]


def _place(word: re.Match[str], offset: int) -> Range:
    if word["bare"]:
        return word.start() + offset, word.start() + len(_content(word))
    if offset < len(word["lead"]):
        return word.start() + offset, word.end()
    return word.start() + offset + 1, word.end(word.lastgroup or 0)


def _inner_commands(word: re.Match[str]) -> list[Range]:
    if " " not in word[0]:
        return []
    if word["bare"]:
        return [found.span(1) for found in _SUBSTITUTION.finditer(word.string, *word.span())]
    return [word.span(word.lastgroup or 0)]
