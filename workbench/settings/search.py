"""Find rows by label, description or key."""

from collections.abc import Iterable

from workbench.models import SearchHit, Setting

__all__ = ["search"]


def search(settings: Iterable[Setting], query: str, *, changed_only: bool) -> list[SearchHit]:
    """Rows that have every word of the query: an exact key first, then by how early the words are found."""
    words = query.casefold().split()
    ranked = []
    for setting in settings:
        if changed_only and not setting.changed:
            continue
        inner = [*(entry.key for entry in setting.entries), *(setting.choices if setting.control == "map" else ())]
        places = [text.casefold() for text in (setting.label, setting.key, setting.description, " ".join(inner))]
        ranks = [next((rank for rank, text in enumerate(places) if word in text), -1) for word in words]
        if -1 not in ranks:
            hit = SearchHit(setting.agent, setting.key, setting.label, setting.description, setting.changed)
            ranked.append(((" ".join(words) not in places[:2], sum(ranks), not setting.description), hit))
    return [hit for _, hit in sorted(ranked, key=lambda each: each[0])]
