"""The command that tries a model against Zed's rules."""

from workbench.core.commands import Commands, Invocation, add_command

__all__ = ["register"]


def register(commands: Commands) -> None:
    trial = add_command(commands, "try-model", _try_model, "show when Zed compacts a model, and its temperature")
    trial.add_argument("model", nargs="?", metavar="PROVIDER/MODEL", help="default: Zed's default model")
    trial.add_argument("--threshold", help="80%%, 100000 or -20000 (default: Zed's setting)")


def _try_model(call: Invocation, *, model: str | None, threshold: str | None) -> None:
    trial = call.workbench.try_model(model, threshold)
    call.answer(trial, f"{trial.compaction.text}\n{trial.parameters.text}")
