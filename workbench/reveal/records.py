"""What a mask hides, as plain data."""

from msgspec import Struct

from workbench.files.masking import MASK

__all__ = ["Revealed"]


class Revealed(Struct, frozen=True):
    """A value in clear, and where it stands."""

    place: str
    value: str

    def __repr__(self) -> str:
        # A notebook saves what a cell prints.
        return f"Revealed({self.place!r}, {MASK})"
