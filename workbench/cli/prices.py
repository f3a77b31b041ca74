"""The command that updates the list prices."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, answer, open_workbench

__all__ = ["register"]


def register(commands: Commands) -> None:
    update = add_command(commands, "update-prices", _update, "download the latest list prices")
    choice = update.add_mutually_exclusive_group()
    choice.add_argument("--url", help="of a mirror (default: that of the makers of genai-prices)")
    choice.add_argument("--forget", action="store_true", help="go back to the installed prices")


def _update(options: Namespace) -> None:
    workbench = open_workbench(options)
    if options.forget:
        workbench.forget_price_update()
        answer(options, None, "The installed prices are in use.")
    else:
        update = workbench.update_prices(options.url)
        answer(options, update, update.in_words())
