"""What other programs rely on stays as it is: calls, columns, commands, JSON keys, and the host's names."""

import json

from tests.surface import PINNED, surface


def test_the_public_surface_is_as_pinned():
    found = {f"{part}: {name}": shape for part, shapes in surface().items() for name, shape in shapes.items()}
    assert found == json.loads(PINNED.read_text()), "If the change is meant, run `python -m tests.surface`."
