"""The `workbench` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from workbench import __version__
from workbench.cli import launch
from workbench.core.commands import shared_options
from workbench.errors import WorkbenchError, message_of

if TYPE_CHECKING:
    from workbench.api import Workbench
    from workbench.home import Home

__all__ = ["main"]

_INTERRUPTED = 130
# The features that have a `commands.py`, in the order of the help. Each imports what it needs only when it runs.
_FEATURES_WITH_COMMANDS = (
    *("settings", "spend", "drift", "accounts", "conversations", "external_agents", "log_folders", "hosts"),
    *("instructions", "reach", "limits", "mcp", "model_catalog", "monitor", "plugins", "reports", "resources"),
    *("keybindings", "permissions", "model_trials", "skills", "snapshots", "watch"),
)


class _Opener:
    def home(self, options: argparse.Namespace) -> "Home":
        from workbench.home import Home

        if options.demo:
            from workbench.demo import temporary_demo

            return Home.locate(*temporary_demo())
        return Home.locate(options.home, options.project)

    def workbench_class(self) -> "type[Workbench]":
        from workbench.api import Workbench

        return Workbench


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
    for feature in sorted(_FEATURES_WITH_COMMANDS, key=lambda feature: feature != first_word):
        import_module(f"workbench.{feature}.commands").register(commands)
        if first_word in commands.choices:
            break
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    parser = _parser(*words[:1])
    # The shared options have no defaults of their own, so that they work before or after the command.
    defaults = argparse.Namespace(home=None, project=None, demo=False, json=False, opener=_Opener())
    options = parser.parse_args(words, defaults)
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
