"""Usage that a host and this computer saw at different stages."""

from tests.spend.logs import totals
from tests.spend.zed_threads import save_zed_thread
from workbench import Workbench


def test_a_thread_read_on_both_counts_once_also_in_their_team(box, far):
    for machine, day, total in ((box, 1, 100), (far, 2, 150), (box, 3, 300), (far, 3, 300)):
        save_zed_thread(machine, total, f"2026-05-0{day}T10:00:00Z")
        machine.wb.spend()
    box.wb.pull_usage("build")
    assert box.wb.spend(tz="UTC").input_tokens.tolist() == [100, 50, 150]
    team = Workbench.open(box.wb.snapshot("ann", tz="UTC"), far.wb.snapshot("bob", tz="UTC"))
    assert team.spend().input_tokens.tolist() == [100, 50, 150]


def test_a_pull_follows_an_import_that_was_replaced_on_the_host(box, far):
    there = box.wb.on("build")
    there.import_usage(box.write("export.csv", "Date,Cost\n2026-04-30,1\n2026-05-01,5\n"), "Cursor")
    box.wb.pull_usage("build")
    info = there.import_usage(box.write("export.csv", "Date,Cost\n2026-05-01,12\n"), "cursor")
    box.wb.pull_usage("build")
    assert (info.replaced, totals(box.wb)["cost_usd"], totals(far.wb)["cost_usd"]) == ({"export.csv": 1}, 13, 13)
