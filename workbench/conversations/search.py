"""Look for words in what was said."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from workbench.agents import find_agent
from workbench.agents.facets.conversations import ConversationReader, Thread
from workbench.agents.facets.transcripts import Step
from workbench.conversations.index import reading
from workbench.errors import FileError
from workbench.files.lines import may_hold
from workbench.files.masking import mask

__all__ = ["Search"]


class Search:
    """One search through one agent's threads."""

    def __init__(self, agent: str, threads: Mapping[str, Thread], words: str) -> None:
        self._reader, self._threads = find_agent(agent).facet(ConversationReader), threads
        self._words = words.casefold().split()
        self._may_hold = cache(lambda log: not log.endswith((".jsonl", ".zst")) or may_hold(log, words))

    def finds(self, name: str) -> bool:
        if self._reader and (thread := self._threads.get(name)):
            with suppress(FileError), reading(thread.log):
                if any(map(self._may_hold, self._logs_behind(thread))):
                    return any(map(self._is_hit, self._reader.events(thread, self._threads)))
        return False

    def _logs_behind(self, thread: Thread) -> Iterator[str]:
        """Give a thread's log and its ancestors', since a fork may only point to what it inherited."""
        passed = {thread.id}
        yield thread.log
        while not thread.subagent and thread.parent in self._threads and thread.parent not in passed:
            passed.add(thread.parent)
            thread = self._threads[thread.parent]
            yield thread.log

    def _is_hit(self, event: object) -> bool:
        if not (isinstance(event, Step) and event.kind in ("user", "reply")):
            return False
        return self._has_words(event.text) and self._has_words(mask(event.text))

    def _has_words(self, text: str) -> bool:
        return all(map(text.casefold().__contains__, self._words))
