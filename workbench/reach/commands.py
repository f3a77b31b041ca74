"""Commands about which agent gets which context, and about sharing it."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table

__all__ = ["register"]


def register(commands: Commands) -> None:
    add_command(commands, "reach", _reach, "count the instructions, skills, servers and plugins that each agent gets")
    share = add_command(commands, "share", _share, "make an AGENTS.md, skill or server reach every agent", writes=True)
    share.add_argument("kind", choices=["instructions", "skills", "mcp"])
    share.add_argument(
        "item", metavar="ITEM", help="user or project for instructions; otherwise a name, or a server's id"
    )
    adopt = add_command(commands, "adopt", _adopt, "give one agent the MCP servers and skills of another", writes=True)
    adopt.add_argument("--from", dest="source", metavar="AGENT", required=True)
    adopt.add_argument("--to", metavar="AGENT", required=True)
    adopt.add_argument("--only", choices=["mcp", "skills"])


def _reach(options: Namespace) -> None:

    grid = open_workbench(options).services.reach.grid()
    text = {(c.agent, c.kind): f"{c.got} of {c.total}" if c.state == "counted" else c.state for c in grid.cells}
    rows = [[agent, *(text[agent, kind] for kind in grid.kinds)] for agent in grid.agents]
    print_json(grid.cells) if options.json else print_table(["agent", *grid.kinds], rows)


def _share(options: Namespace) -> None:
    carry_out(open_workbench(options).share(options.kind, options.item), options)


def _adopt(options: Namespace) -> None:
    kinds = options.only or ("mcp", "skills")
    carry_out(open_workbench(options).import_from(options.source, options.to, kinds), options)
