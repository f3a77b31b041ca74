"""Rules that both we and the real agents are given."""

RULES = "~/.codex/rules/default.rules"
STARLARK = """# mine
prefix_rule(pattern=["git", ["log", "show"]], decision="allow")
prefix_rule(
    pattern = ["é", "a b"],
)  # why
prefix_rule(["rm"], "forbidden")
for tool in ["make"]:
    prefix_rule(pattern=[tool])
prefix_rule(pattern=["git", ["log", "show"]])
"""
