import math
import random
from datetime import UTC, datetime, timedelta

import genai_prices
import pytest

from tests.spend.logs import TRANSCRIPT, event, header, jsonl, notes, reply, rollout, totals
from workbench import FileError, WorkbenchError

MILLION = 1_000_000


def test_costs_equal_the_librarys_own_for_each_request(box):
    dice, replies, records = random.Random(1), [], []
    claude = ["claude-sonnet-4-5-20250929", "claude-opus-4-6", "claude-opus-5-6", "claude-haiku-5-5"]
    others = {"openai": "gpt-5.5", "google": "gemini-2.5-pro", "deepseek": "deepseek-chat"}
    for number in range(600):
        at = (datetime(2025, 3, 1, tzinfo=UTC) + timedelta(minutes=dice.randrange(1_000_000))).isoformat()
        fresh, output, write, hour = (dice.randrange(3000) for _ in range(4))
        read = dice.choice([0, 100_000 - fresh - write - hour, 200_001 - fresh - write - hour, dice.randrange(400_000)])
        usage = {
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": write + hour,
            "cache_creation": {"ephemeral_1h_input_tokens": hour},
            "speed": dice.choice(["fast", "standard"]),
            "server_tool_use": {"web_search_requests": dice.randrange(2)},
        }
        replies.append(reply(str(number), fresh, output, at=at, model=dice.choice(claude), usage=usage))
        counts = {
            "input_tokens": fresh + read + write,
            "cached_input_tokens": read,
            "cache_write_input_tokens": write,
            "output_tokens": output,
        }
        settings = {"service_tier": dice.choice([None, "priority", "flex"])}
        records.append(
            [
                event("event_msg", at, thread_settings=settings),
                event("token_usage_record", at, response_id=f"r{number}", usage=counts),
            ]
        )
    box.write(TRANSCRIPT, jsonl(*replies))
    for index, (provider, model) in enumerate(others.items()):
        head = [event("session_meta", id=provider, model_provider=provider), event("turn_context", model=model)]
        box.write(rollout(provider), jsonl(*head, *(line for pair in records[index::3] for line in pair)))

    requests = box.wb.usage()
    assert len(requests) == 1200
    # The library gives the standard price for a tier before the day on which it lists that tier.
    listed = requests[requests.price_basis == "list"]
    assert len(listed) > 600
    for row in listed.itertuples():
        usage = genai_prices.Usage(
            input_tokens=row.input_tokens + row.cache_read_tokens + row.cache_write_tokens,
            output_tokens=row.output_tokens,
            cache_read_tokens=row.cache_read_tokens,
            cache_write_tokens=row.cache_write_tokens,
            cache_write_1h_tokens=row.cache_write_1h_tokens,
            web_searches=row.web_searches,
        )
        context = dict([row.variant.split("=")]) if row.variant else None
        theirs = genai_prices.calc_price(
            usage,
            row.model,
            provider_id=row.provider,
            genai_request_timestamp=row.time.to_pydatetime(),
            price_context=context,
        )
        assert row.cost_usd == pytest.approx(float(theirs.total_price), rel=1e-12), row


def test_a_one_hour_cache_write_costs_twice_the_input(box):
    usage = {"cache_creation_input_tokens": MILLION, "cache_creation": {"ephemeral_1h_input_tokens": MILLION}}
    box.write(TRANSCRIPT, jsonl(reply("m", 0, 0, model="claude-opus-5-6", usage=usage)))
    assert totals(box.wb)["cost_usd"] == 8


def test_a_variant_without_a_price_is_flagged(box):
    box.write(TRANSCRIPT, jsonl(reply("m", model="claude-opus-4-6", usage={"speed": "fast"})))
    assert (totals(box.wb)["at_least"], box.wb.usage().price_basis[0]) == (True, "list, variant unknown")


@pytest.mark.parametrize(
    ("day", "tier", "cost"),
    [("07-20", None, 0.5), ("07-20", "priority", 1), ("07-20", "flex", 0.25), ("09-01", "priority", 0.8)],
)
def test_a_tier_keeps_its_markup_on_the_days_before_the_list_has_it(box, day, tier, cost):
    at = f"2026-{day}T12:00:00Z"
    lines = [
        event("session_meta", at, id="a"),
        event("turn_context", at, model="gpt-5.6-sol"),
        event("event_msg", at, thread_settings={"service_tier": tier}),
        event("token_usage_record", at, response_id="r", usage={"input_tokens": 100_000}),
    ]
    box.write(rollout("a"), jsonl(*lines))
    assert totals(box.wb)["cost_usd"] == pytest.approx(cost)


def test_an_unknown_model_is_unpriced_until_it_is_given_a_price(box):
    box.write(TRANSCRIPT, jsonl(reply("m", MILLION, 0, model="model-x"), reply("n", 1000, 0)))
    wb = box.wb
    assert math.isnan(wb.spend("model").set_index("model").cost_usd["model-x"])
    assert (
        totals(wb).items()
        >= {"input_tokens": MILLION + 1000, "cost_usd": 0.003, "unpriced_requests": 1, "at_least": True}.items()
    )
    assert "No price is known for model-x" in notes(wb)
    wb.set("prices", "aliases.model-x", "claude-haiku-4-5").apply()
    assert totals(wb, model="model-x")["cost_usd"] == 1
    wb.set("prices", "models.model-x", {"input": 7, "output": 9}).apply()
    assert (totals(wb, model="model-x")["cost_usd"], totals(wb)["at_least"]) == (7, False)


@pytest.mark.parametrize("provider", ["ollama", "ollama-local", "lmstudio-local", "LM Studio", "llama-cpp"])
def test_a_local_model_never_gets_a_hosted_price(box, provider):
    record = event("token_usage_record", response_id="r", usage={"input_tokens": 5})
    box.write(rollout("a"), jsonl(*header("a", model_provider=provider), record))
    assert totals(box.wb)["cost_usd"] is None


def test_a_later_price_leaves_earlier_days_alone(box):
    box.write(
        TRANSCRIPT,
        jsonl(*(reply(day, MILLION, 0, model="x", at=f"2026-{day}T12:00:00Z") for day in ("05-01", "06-01"))),
    )
    box.wb.set(
        "prices", "models.x", {"input": 5, "output": 5, "from": {"2026-06-01": {"input": 2, "output": 2}}}
    ).apply()
    assert box.wb.spend("month").cost_usd.tolist() == [5, 2]


@pytest.mark.parametrize(
    "price", [{"input": 1}, {"input": -1, "output": 1}, {"imput": 1}, {"from": {"June": {"input": 1, "output": 1}}}]
)
def test_a_bad_price_is_refused(box, price):
    with pytest.raises(FileError, match=r"prices\.toml: models\.x"):
        box.wb.set("prices", "models.x", price)


def test_the_same_tokens_on_another_model(box):
    box.write(TRANSCRIPT, jsonl(reply("m", 100_000, 10_000)))
    assert box.wb.cost_on("claude-haiku-4-5").usd == pytest.approx(0.15)
    with pytest.raises(WorkbenchError, match="No price is known"):
        box.wb.cost_on("model-x")


def test_inference_in_the_us_costs_a_tenth_more_for_tokens_but_not_for_searches(box):
    usage = {"inference_geo": "us", "speed": "fast", "server_tool_use": {"web_search_requests": 1}}
    box.write(TRANSCRIPT, jsonl(reply("m", 1000, 1000, model="claude-opus-5-6", usage=usage)))
    assert (totals(box.wb)["cost_usd"], totals(box.wb)["at_least"]) == (pytest.approx(0.024 * 2 * 1.1 + 0.01), False)


@pytest.mark.parametrize(
    "text", ["[models", "models = 3", "[models.x]\ninput = inf\noutput = 1", "[plans]\ncodex = nan", b"\xff\xfe"]
)
def test_a_broken_file_of_prices_is_named_and_list_prices_stand(box, text):
    box.write(TRANSCRIPT, jsonl(reply("m", 100_000, 0)))
    box.write("~/.local/share/agent-workbench/prices.toml", text)
    assert (totals(box.wb)["cost_usd"], totals(box.wb)["at_least"]) == (0.3, True)
    assert any("prices.toml: " in note and "not applied" in note for note in box.wb.spend().attrs["notes"])
