"""The command that tries a model against Zed's rules."""

from argparse import Namespace

from workbench.core.commands import (
    Commands,
    add_command,
    answer,
    open_workbench,
)

__all__ = ["register"]


def register(commands: Commands) -> None:
    trial = add_command(commands, "try-model", _try_model, "show when Zed compacts a model, and its temperature")
    trial.add_argument("model", nargs="?", metavar="PROVIDER/MODEL", help="default: Zed's default model")
    trial.add_argument("--threshold", help="80%%, 100000 or -20000 (default: Zed's setting)")


def _try_model(options: Namespace) -> None:
    trial = open_workbench(options).try_model(options.model, options.threshold)
    answer(options, trial, f"{trial.compaction.text}\n{trial.parameters.text}")
