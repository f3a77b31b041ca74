"""Questions about spend, asked of books that are already drawn up."""

from workbench.spend.spending import Books, Spending

__all__ = ["FixedSpending"]


class FixedSpending(Spending):
    """It looks at no ledger, however many questions there are."""

    def __init__(self, books: Books) -> None:
        self._books = books

    def books(self, *, fresh: bool) -> Books:  # noqa: ARG002
        return self._books
