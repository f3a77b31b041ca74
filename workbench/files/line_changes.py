"""Which lines of a text changed. difflib alone takes quadratic time on long files, so it gets only the gaps."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import compress, count
from operator import ne

__all__ = ["Opcode", "line_changes"]

Opcode = tuple[str, int, int, int, int]


def line_changes(old: list[str], new: list[str], context: int) -> list[list[Opcode]]:
    """Groups of difflib's opcodes, each with some lines of context."""
    return [[*group] for group in _Matcher(old, new).get_grouped_opcodes(context)]


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks = [Match(0, 0, 0)]
        for was, now, size in _matches(self._old, self._new):
            last = blocks[-1]
            if (was, now) == (last.a + last.size, last.b + last.size):
                blocks[-1] = last._replace(size=last.size + size)
            elif size:
                blocks.append(Match(was, now, size))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    head = _common_lines(old, new)
    tail = _common_lines(old[head:][::-1], new[head:][::-1])
    yield 0, 0, head
    was = now = head
    anchors = _anchors(old[head : len(old) - tail], new[head : len(new) - tail])
    ends = [*((head + a, head + b, 1) for a, b in anchors), (len(old) - tail, len(new) - tail, tail)]
    for old_end, new_end, size in ends:
        if old[was:old_end] == new[now:new_end]:
            yield was, now, old_end - was
        else:
            gap = SequenceMatcher(None, old[was:old_end], new[now:new_end])
            yield from ((was + a, now + b, length) for a, b, length in gap.get_matching_blocks())
        yield old_end, new_end, size
        was, now = old_end + size, new_end + size


def _common_lines(old: list[str], new: list[str]) -> int:
    differing = compress(count(), map(ne, old, new))
    return next(differing, min(len(old), len(new)))


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run, in order, of lines that each side has exactly once: patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: number for number, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    tops: list[tuple[int, int]] = []
    before = {}
    for pair in ((places[line], number) for number, line in enumerate(new) if line in places):
        pile = bisect_left(tops, pair)
        before[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    run = tops[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]
