"""The `workbench` command."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from workbench import __version__
from workbench.cli import launch
from workbench.core.commands import shared_options
from workbench.errors import WorkbenchError, message_of

__all__ = ["main"]

_INTERRUPTED = 130
# Every other module here registers commands, and imports what they need only when one runs.
_LISTED_FIRST = ("settings", "spend", "drift")
_NOT_COMMANDS = {"mcp_testing", "__main__", "notebook_copies", "launch"}


def _parser(first_word: str = "") -> argparse.ArgumentParser:
    """If the first word is a command, those after it are left out: describing them all is a fifth of a short run."""
    parser = argparse.ArgumentParser(
        prog="workbench",
        description="Explore, change and audit the configuration of AI coding agents. "
        "With no command, open the workbench in JupyterLab.",
        epilog="Good first steps are `doctor`, `get claude-code` and `spend`. Add --demo to try any command safely.",
        parents=[shared_options()],
    )
    parser.add_argument("--version", action="version", version=__version__)
    launch.register(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    found = {each.name for each in pkgutil.iter_modules(__path__)} - _NOT_COMMANDS
    for module in dict.fromkeys([*found & {first_word}, *_LISTED_FIRST, *sorted(found)]):
        import_module(f"{__name__}.{module}").register(commands)
        if first_word in commands.choices:
            break
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    parser = _parser(*words[:1])
    # The shared options have no defaults of their own, so that they work before or after the command.
    options = parser.parse_args(words, argparse.Namespace(home=None, project=None, demo=False, json=False))
    try:
        status: int | None = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (WorkbenchError, OSError) as error:
        print(f"workbench: {message_of(error)}", file=sys.stderr)
        return 1
    return status or 0
