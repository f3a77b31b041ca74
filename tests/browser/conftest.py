import os

import pytest

from tests.browser.lab import find_chromium


@pytest.fixture(autouse=True, scope="session")
def needs_chromium():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on the PATH or in $CHROMIUM")
