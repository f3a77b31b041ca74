import subprocess
import sys

from tests.spend.logs import TRANSCRIPT, jsonl, reply
from workbench.spend.records import MEASURES


def test_spend_prints_rows_totals_and_notes(box, run):
    box.write(TRANSCRIPT, jsonl(reply("a", 1000, 0), reply("b", model="model-x")))
    report = run("spend", "--by", "model", "--json")
    assert [(row["model"], row["cost_usd"]) for row in report["rows"]] == [
        ("claude-sonnet-4-5", 0.003),
        ("model-x", None),
    ]
    assert [report["totals"][name] for name in MEASURES] == [2, 1010, 20, 0, 0, 0.003, 1]
    assert "estimate at list prices" in report["notes"][0]
    assert "at least $0.0030" in run("spend")


def test_an_empty_home_has_no_data(run):
    assert "no data" in run("spend")


def test_import_list_and_forget(box, run):
    info = run(
        "import",
        "zide",
        box.write("a.csv", "Date,Cost\n01/02/2026,40\n"),
        "--unit",
        "credits",
        "--dates",
        "day-first",
        "--json",
    )
    assert run("imports", "--json") == [info]
    assert "2026-02-01" in (text := run("spend"))
    assert "40.00 credits" in text
    assert run("imports", "--forget", info["id"], "--json") == []


def test_a_second_spend_needs_neither_pandas_nor_the_price_list(box, run):
    box.write(TRANSCRIPT, jsonl(reply("a")))
    run("spend")
    script = "import sys; from workbench.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "spend", "--home", box.home]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "$0.0003" in loaded
    assert not {"pandas", "genai_prices"} & set(loaded)
