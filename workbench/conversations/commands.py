"""Commands about conversations."""

import sys
from argparse import Namespace

from workbench.core.commands import Commands, add_command, open_workbench, print_json, print_table, say

__all__ = ["register"]

_TITLE_WIDTH = 60


def register(commands: Commands) -> None:
    listing = add_command(commands, "conversations", _list, "list conversations, with their forks and subagents")
    listing.add_argument("words", nargs="*", metavar="WORD", help="in the title, agent, project, branch, model or id")
    listing.add_argument("--in-text", action="store_true", help="look for the words in prompts and replies instead")
    one = add_command(commands, "conversation", _show, "show a conversation's figures and the command that resumes it")
    one.add_argument("id", metavar="ID", help="its id, or a part of it that no other has")
    output = one.add_mutually_exclusive_group()
    output.add_argument("--markdown", action="store_true", help="print the transcript, with secrets masked")
    output.add_argument("--export", metavar="FILE", help="write the transcript to a new Markdown file")


def _list(options: Namespace) -> None:

    search = " ".join(options.words)
    listing = open_workbench(options).services.conversations.search(search, in_text=options.in_text)
    rows = listing.conversations
    for problem in listing.problems:
        print(repr(problem)[1:-1], file=sys.stderr)
    if options.json:
        print_json(rows)
        return
    cells = [
        [
            ((f"{'  ' * (0 if search else row.depth)}{row.kind}: " if row.parent else "") + row.title)[:_TITLE_WIDTH],
            row.agent,
            row.id.rpartition("/")[2],
            f"{row.updated.astimezone():%Y-%m-%d %H:%M}" if row.updated else "",
            f"{row.requests:,}",
            row.figure.in_words(),
        ]
        for row in rows
    ]
    print_table(["title", "agent", "id", "last request", "requests", "cost"], cells, right_from=4)


def _show(options: Namespace) -> None:
    from msgspec import structs

    workbench = open_workbench(options)
    if options.export:
        file = str(workbench.export_conversation(options.id, options.export))
        print_json({"file": file}) if options.json else say(f"Wrote {file}.")
        return
    feature = workbench.services.conversations
    row = feature.find(options.id)
    if options.markdown:
        text = feature.markdown(row)
        print_json({"markdown": text}) if options.json else say(text.rstrip())
        return
    outline = feature.outline(row)
    facts = structs.asdict(row) | {
        "messages": outline.messages if row.log else None,
        "prompts": outline.prompts if row.log else None,
        "tool_calls": outline.tool_calls if row.log else None,
        "forked_at_message": outline.forked_at,
        "compactions": len(outline.compactions) if row.log else None,
        "cache_misses": sum(each.cache_miss for each in outline.requests),
        "at_least_because": "; ".join(outline.shortfalls),
        "resume": feature.resume_command(row),
    }
    if options.json:
        print_json(facts)
    else:
        facts["tool_calls"] = ", ".join(f"{name} {count:,}" for name, count in outline.tool_calls.items())
        say("\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in facts.items() if value not in ("", None)))
