"""Broken front matter, and how each agent reads it."""

AGENTS = ("claude-code", "codex", "gemini-cli", "opencode")
BODY, FOLDED, PLAIN = "Body line", "Folded text", "Plain words"
# The description that each of AGENTS sends; None where it does not list the skill.
READINGS = {
    ">\n  Folded\n  text": (FOLDED,) * 4,
    ">\n  Folded\n  text\nx: [a\ny: {": (BODY, FOLDED, FOLDED, None),
    ">\n  Folded\n  text\nx: a: b": (BODY, FOLDED, FOLDED, FOLDED),
    "|\n  Folded\n  text\nargument-hint: [a] [b]": (BODY, FOLDED, FOLDED, None),
    ">\n  Use when: asked\nx: a: b": (BODY, *["Use when: asked"] * 3),
    '>\n  Folded\n  text\nx: "open': (BODY, None, FOLDED, None),
    ">\nFolded\ntext": (BODY, None, FOLDED, None),
    ">-\n\tFolded\n\ttext": (BODY, None, FOLDED, None),
    "> Folded text": ("> Folded text", None, "> Folded text", None),
    "Check: it's that": ("Check: it's that",) * 4,
    "Check: that\r\nx: y\r": ("Check: that",) * 4,
    "Check: that\n  more: here": (BODY, None, *["Check: that more: here"] * 2),
    "Plain\n  words: here": (BODY, None, "Plain words: here", None),
    "Plain\nwords": (BODY, None, PLAIN, None),
    '"Plain words"\nx: a: b': (PLAIN,) * 4,
    '"Plain" words': (BODY, None, '"Plain" words', None),
    "'It's here'": (BODY, None, "It's here", None),
    "`code` first": (*["`code` first"] * 3, None),
    "[a, b]": (BODY, None, "[a, b]", None),
    "Plain words\nmeta:\n\tkey: v": (PLAIN, None, PLAIN, PLAIN),
    "Plain words\nmeta:\n  key: a: b": (BODY, PLAIN, PLAIN, None),
    "Plain words\nx2: a: b": (BODY, PLAIN, PLAIN, PLAIN),
    "Plain words\ndisable-model-invocation: true\nno pair": (BODY, None, PLAIN, None),
    "Plain words\nwhen: 2024-13-45": (PLAIN,) * 4,
    "First\ndescription: Plain words": (PLAIN, None, PLAIN, None),
    "Plain words\nlicense: a\nlicense: b": (PLAIN, PLAIN, PLAIN, None),
}
RULES = {"paths: src/*.ts\nno pair": True, "paths: **/*.ts": False, "paths:\n  - **/*.ts": True}


def write_skills(box):
    for number, text in enumerate(READINGS):
        for owner in (".claude", ".agents"):
            matter = f"---\nname: zq{number}\ndescription: {text}\n---\n"
            box.write(f"~/{owner}/skills/zq{number}/SKILL.md", f"{matter}\n# {BODY}\nMore.\n")


def write_rules(box):
    for number, block in enumerate(RULES):
        box.write(f".claude/rules/{number}.md", f"---\n{block}\n---\nRULE{number}X\n")
