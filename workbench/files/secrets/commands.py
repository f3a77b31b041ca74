"""Which words of a command are secret, going by the program and its options."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from workbench.files.secrets import programs
from workbench.files.secrets.names import is_secret_name
from workbench.files.secrets.values import is_harmless, is_path, is_plain, is_readable, is_secret_value

__all__ = ["ARGUMENTS", "PRINTERS", "secrets_among"]

Tail = tuple[int, int]
"""The number of a word, and the place in it from which the rest is secret."""

ARGUMENTS = "args"
"""As a first word, it says that the program is not known."""
PRINTERS = frozenset({"echo", "printf", "write-output"})
_SWITCHES = ("--no-", "--ask-", "--with-", "--use-", "--skip-")
_VARIABLE_OPTIONS = {"-e", "--env", "--build-arg"}
_VARIABLE = re.compile(r"([A-Z_][A-Z\d_]*+)=(.++)", re.DOTALL)
_MAY_BE_ATTACHED = {"-p", "-P", "-w"}
_LOGIN_OPTION = re.compile(r"-[A-Za-z]{,5}[uU]|--(?:proxy-)?user(?:name)?")
# Not an address, a path on Windows, or a container's user and group.
_LOGIN = re.compile(r"(?!\d++:\d++\Z)(?:[\w.@$\\{}+-]*+:(?!//|\\)|[\w\\/]++%|\w++,(?![a-z,]*\Z))")
_PORT_MAP = re.compile(r"(?:[\d.]++:)++\d++(?:/\w++)?")
_PACKAGE = re.compile(r"@[\w.-]++/.*|[a-z-]++@(?:latest|[\d.]++)|(?=.*mcp)[a-z-]++")
_LONG_OPTIONS = {"-port", "-path", "-profile", "-project", "-plugin", "-print", "-pretty", "-proxy", "-password"}
_PROSE = re.compile(r"[a-z]++[.,:]?")


def secrets_among(words: Sequence[str], *, certain: bool, prints_secret: bool = False) -> list[Tail]:
    """Find the secrets among a command's words. These have no quotes, and a `|` starts another command.

    A program may stand anywhere, since commands run others: `docker exec db mysql -pSECRET`.
    """
    tails: list[Tail] = []
    printed: list[Tail] = []
    edges = [-1, *(index for index, word in enumerate(words) if word == "|"), len(words)]
    for before, end in pairwise(edges):
        command = words[before + 1 : end]
        names = [*map(_program_name, command)]
        found = [*_in_options(command, names, certain=certain), *_set_by_name(command), *_by_position(command, names)]
        tails += [(before + 1 + index, start) for index, start in found]
        if _reads_a_secret(command):
            tails += printed
        printed = [(before + 1 + index, 0) for index in _printed(command, names)]
    tails += printed if prints_secret else []
    return [(index, start) for index, start in tails if not is_harmless(words[index][start:])]


def _program_name(word: str) -> str:
    return word[max(map(word.rfind, "/\\(=")) + 1 :].lower().removesuffix(".exe")


@dataclass
class _Expected:
    """The options that take a secret, going by the programs named so far."""

    separate: set[str] = field(default_factory=set)
    attached: set[str] = field(default_factory=set)
    is_unknown: bool = False

    def add(self, program: str) -> None:
        options = programs.OPTIONS.get(program, frozenset())
        self.separate |= options
        self.attached |= {"-p"} if program in programs.ATTACHED_ONLY else options & _MAY_BE_ATTACHED
        self.is_unknown |= program == ARGUMENTS


def _in_options(words: Sequence[str], names: list[str], *, certain: bool) -> Iterator[Tail]:
    expected = _Expected()
    for index, (word, name, following) in enumerate(zip(words, names, [*words[1:], "-"], strict=False)):
        if word in expected.separate and _may_be_secret(following) and not is_path(following):
            yield index + 1, 0
        elif word.startswith("-"):
            yield from ((index, start) for start in _within_option(word, expected, certain=certain))
            if "=" not in word and _may_be_secret(following):
                yield from ((index + 1, start) for start in _in_value(word, following, certain=certain))
            if expected.is_unknown and not certain:
                yield from _under_unknown_program(index, word, following)
        elif name in programs.REMOTE_SHELLS:
            expected = _Expected()
        else:
            expected.add(name)


def _may_be_secret(word: str) -> bool:
    return not word.startswith(("-", "<", ">", "=")) and not _PORT_MAP.fullmatch(word)


def _within_option(word: str, expected: _Expected, *, certain: bool) -> list[int]:
    """Where the secret starts in an option that has its value in the same word."""
    option, equals, value = word.partition("=")
    if word[:2] in expected.attached and not _PORT_MAP.fullmatch(word[2:]):
        return [3 if option == word[:2] else 2]
    if equals and option in expected.separate:
        return [len(option) + 1]
    if not equals and word[:2] in {"-u", "-U"}:
        option, value = word[:2], word[2:]
    return [len(word) - len(value) + start for start in _in_value(option, value, certain=certain)]


def _in_value(option: str, value: str, *, certain: bool) -> list[int]:
    """Where the secret starts, by what an option's name means in any program."""
    if option in _VARIABLE_OPTIONS and (variable := _VARIABLE.fullmatch(value)):
        is_wary = not certain and not is_readable(*variable.groups())
        return [variable.start(2)] if is_wary or is_secret_value(*variable.groups()) else []
    if _LOGIN_OPTION.fullmatch(option) and (user := _LOGIN.match(value)):
        # With no password, the user's name is the key.
        return [user.end() if value[user.end() :] else 0]
    return [0] if is_secret_value(option, value) and not option.startswith(_SWITCHES) else []


def _under_unknown_program(index: int, word: str, following: str) -> Iterator[Tail]:
    if word in programs.UNKNOWN and _may_be_secret(following):
        if not (is_plain(following) or is_path(following) or _PACKAGE.fullmatch(following) or "://" in following):
            yield index + 1, 0
    elif word.startswith("-p") and word.partition("=")[0] not in _LONG_OPTIONS and not _PORT_MAP.fullmatch(word[2:]):
        yield index, 2


def _set_by_name(words: Sequence[str]) -> Iterator[Tail]:
    """A name and a value after a verb, as in `aws configure set aws_session_token SECRET`."""
    if programs.SETTERS.isdisjoint(words):
        return
    is_configuring = "config" in words or "configure" in words
    places = [index for index, word in enumerate(words) if not word.startswith("-")]
    for verb, name, value in zip(places, places[1:], places[2:], strict=False):
        is_pair = words[verb] in programs.SETTERS and value == name + 1 and "=" not in words[name]
        if is_pair and _may_be_secret(words[value]) and is_secret_value(words[name], words[value]):
            # "Set the variable" is also said in sentences, so plain words alone are not enough.
            signs = (is_configuring, not _PROSE.fullmatch(words[name]), not _PROSE.fullmatch(words[value]))
            if sum(signs) > 1:
                yield value, 0


def _by_position(words: Sequence[str], names: list[str]) -> Iterator[Tail]:
    if not programs.TAKES_IT_LAST.isdisjoint(names) and any(word[:1] == "-" and "b" in word for word in words):
        redirection = next((index for index, word in enumerate(words) if word.startswith(">")), len(words))
        yield redirection - 1, 0
    if "<<<" in words[:-1] and _reads_a_secret(words):
        yield words.index("<<<") + 1, 0
    places = (index + programs.POSITIONS[name] for index, name in enumerate(names) if name in programs.POSITIONS)
    yield from ((place, 0) for place in places if place < len(words) and _may_be_secret(words[place]))


def _reads_a_secret(words: Sequence[str]) -> bool:
    """Say whether a command takes a secret as its input, going also by options such as `--password-stdin`."""
    options = (word for word in words if word.startswith("--with-") or word.endswith("-stdin"))
    is_said = any(is_secret_name(option.removesuffix("-stdin")) for option in options)
    return is_said or not programs.READS_A_SECRET.isdisjoint(words)


def _printed(words: Sequence[str], names: list[str]) -> list[int]:
    """The words that `echo` and its like print."""
    printer = next((index for index, name in enumerate(names) if name in PRINTERS), len(words))
    return [index for index in range(printer + 1, len(words)) if not re.fullmatch(r"-[neE]+|%s(?:\\n)?", words[index])]
