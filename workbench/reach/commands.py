"""Commands about which agent gets which context, and about sharing it."""

from workbench.core.commands import Commands, Invocation, add_command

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


def _reach(call: Invocation) -> None:
    grid = call.workbench.services.reach.grid()
    text = {
        (cell.agent, cell.kind): f"{cell.got} of {cell.total}" if cell.state == "counted" else cell.state
        for cell in grid.cells
    }
    rows = [[agent, *(text[agent, kind] for kind in grid.kinds)] for agent in grid.agents]
    call.table(grid.cells, ["agent", *grid.kinds], rows)


def _share(call: Invocation, *, kind: str, item: str) -> None:
    call.carry_out(call.workbench.share(kind, item))


def _adopt(call: Invocation, *, source: str, to: str, only: str | None) -> None:
    kinds = only or ("mcp", "skills")
    call.carry_out(call.workbench.import_from(source, to, kinds))
