import pytest

from tests.spend.logs import TRANSCRIPT, jsonl, reply, totals
from workbench import WorkbenchError


def test_a_host_takes_the_same_filters(box, far):
    far.write(TRANSCRIPT, jsonl(reply("a"), reply("b", cwd="/work/other")))
    there = box.wb.on("build")
    assert totals(there, agent=["claude-code", "codex"], project="shop")["requests"] == 1
    with pytest.raises(WorkbenchError, match="Did you mean claude-code"):
        there.usage(agent="claude")
