import json

import pytest

from workbench.cli import main


@pytest.fixture
def run(box, capsys):
    """Run a command on the sandbox. Gives its output, parsed if --json; or, with `fails`, its error."""

    def command(*arguments, fails=False):
        status = main([*map(str, arguments), "--home", str(box.home), "--project", str(box.project)])
        printed = capsys.readouterr()
        assert bool(status) == fails, printed.err
        return printed.err if fails else json.loads(printed.out) if "--json" in arguments else printed.out

    return command
