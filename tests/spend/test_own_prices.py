"""What the user leaves blank in a price follows the list, and totals say whose prices they rest on."""

import subprocess
import sys

import pytest

from tests.spend.logs import TRANSCRIPT, jsonl, notes, reply, totals

CACHED = {
    "cache_read_input_tokens": 100_000,
    "cache_creation_input_tokens": 9000,
    "cache_creation": {"ephemeral_1h_input_tokens": 4000},
}
HALF = {"input": 1.5, "output": 7.5}


@pytest.mark.parametrize("price", [HALF, HALF | {"cache_write": 1.875}, {"from": {"2026-01-01": HALF}}])
def test_half_the_price_is_half_the_cost(box, price):
    box.write(TRANSCRIPT, jsonl(reply("m", 100, 500, usage=CACHED)))
    listed = totals(box.wb)["cost_usd"]
    box.wb.set("prices", "models.claude-sonnet-4-5", price).apply()
    assert totals(box.wb)["cost_usd"] == pytest.approx(listed / 2)


def test_searches_keep_their_list_price_and_a_given_cache_price_holds(box):
    usage = {"cache_read_input_tokens": 100_000, "server_tool_use": {"web_search_requests": 3}}
    box.write(TRANSCRIPT, jsonl(reply("m", 0, 0, usage=usage)))
    box.wb.set("prices", "models.claude-sonnet-4-5", HALF | {"cache_read": 1}).apply()
    assert (totals(box.wb)["cost_usd"], totals(box.wb)["at_least"]) == (0.13, False)


def test_an_unlisted_models_cache_costs_what_its_input_does(box):
    box.write(TRANSCRIPT, jsonl(reply("m", 0, 0, model="x", usage=CACHED)))
    box.wb.set("prices", "models.x", HALF).apply()
    assert totals(box.wb)["cost_usd"] == pytest.approx(0.109 * 1.5)


def test_a_total_says_whose_prices_it_rests_on(box):
    box.write(TRANSCRIPT, jsonl(reply("m"), reply("n", model="x")))
    box.wb.set("prices", "models.x", HALF).apply()
    assert "at list prices and your own prices," in notes(box.wb)
    assert "list prices" not in notes(box.wb, model="x")
    assert "your own" not in notes(box.wb, model="claude-sonnet-4-5")


def test_without_a_file_of_prices_nothing_that_reads_one_is_loaded(box):
    script = (
        "import sys; from workbench.home import Home; from workbench.spend import tariff_book, tariffs\n"
        "assert tariff_book.own_prices(Home.locate(sys.argv[1], None)) == ({}, [])\n"
        "tariffs.edition(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, box.home], text=True).split()
    assert [name for name in loaded if "genai_prices" in name or name == "workbench.agents.layers"] == []
