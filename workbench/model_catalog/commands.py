"""`workbench models`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import (
    Commands,
    add_command,
    answer,
    carry_out,
    open_workbench,
    print_json,
    print_table,
    say,
)

if TYPE_CHECKING:
    from workbench.model_catalog.service import ModelCatalogService

__all__ = ["register"]


def register(commands: Commands) -> None:
    group = add_command(commands, "models", _list, "list, price and test models, and write endpoints into agents")
    group.set_defaults(text="", provider=None, source=None, agent=None)
    actions = group.add_subparsers(metavar="ACTION")
    listing = add_command(actions, "list", _list, "search the models")
    listing.add_argument("text", nargs="?", default="")
    listing.add_argument("--provider")
    listing.add_argument("--source", choices=("discovered", "settings", "price list"))
    listing.add_argument("--agent", help="only those that this agent can name")
    show = add_command(actions, "show", _show, "limits, rates and the cost of your typical request")
    show.add_argument("model", metavar="PROVIDER/MODEL")
    add_command(actions, "discover", _discover, "ask a connection for its models").add_argument("connection")
    test = add_command(actions, "test", _test, "send one tiny prompt to a model, or to the one that a setting names")
    test.add_argument("model", metavar="PROVIDER/MODEL|AGENT")
    test.add_argument("key", nargs="?", metavar="KEY")
    test.add_argument("--timeout", type=float, default=60, metavar="SECONDS")
    connect = add_command(actions, "connect", _connect, "write a connection into agents", writes=True)
    connect.add_argument("connection")
    connect.add_argument("agents", nargs="+", metavar="AGENT")
    connect.add_argument("--model", action="append", default=[], metavar="NAME", help="default: all discovered")
    connect.add_argument("--context", type=int, metavar="TOKENS", help="for models whose window is not known")


def _feature(options: Namespace) -> "ModelCatalogService":

    return open_workbench(options).services.model_catalog


def _list(options: Namespace) -> None:
    from workbench.model_catalog.records import tokens

    models = _feature(options).matching(options.text, options.provider, options.source, options.agent)
    if options.json:
        print_json(models)
        return
    rows = [(m.id, ", ".join(m.sources), "locked" * m.locked, tokens(m.context), tokens(m.output)) for m in models]
    print_table(("MODEL", "SOURCE", "", "CONTEXT", "OUTPUT"), rows, right_from=3)


def _show(options: Namespace) -> None:
    from workbench.model_catalog.records import RATE_TITLES, tokens

    details = _feature(options).details(options.model)
    if options.json:
        print_json(details)
        return
    model, typical = details.model, details.typical
    say(f"{model.id}\nContext: {tokens(model.context)}. Output: {tokens(model.output)}.\n{details.price_note}")
    if details.rates:
        rows = [(rate.conditions, *rate.shown) for rate in details.rates]
        print_table(("PER MILLION TOKENS", *map(str.upper, RATE_TITLES)), rows, right_from=1)
    if typical and typical.cost_usd is not None:
        say(f"Your typical request would cost ${typical.cost_usd:.4f}: the mean of your last {typical.requests:,}.")


def _discover(options: Namespace) -> None:
    from workbench.model_catalog.records import tokens

    models = _feature(options).discover(options.connection)
    if options.json:
        print_json(models)
    else:
        rows = [(each.id, tokens(each.context), tokens(each.output)) for each in models]
        print_table(("MODEL", "CONTEXT", "OUTPUT"), rows, right_from=1)


def _test(options: Namespace) -> int:
    feature = _feature(options)
    if options.key:
        results = feature.test_row(options.model, options.key, timeout=options.timeout)
    else:
        results = [feature.test(options.model, options.timeout)]
    answer(options, results, "\n".join(each.message for each in results))
    return int(not all(each.ok for each in results))


def _connect(options: Namespace) -> None:
    workbench, chosen = open_workbench(options), {"models": options.model, "context": options.context}
    carry_out(workbench.connect_models(options.connection, *options.agents, **chosen), options)
