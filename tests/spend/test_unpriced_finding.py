"""`doctor` names a model in use that has no price, from what the last reading of the logs found."""

from datetime import UTC, datetime, timedelta

from tests.spend.logs import LEDGER, TRANSCRIPT, event, header, jsonl, reply, rollout


def ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


def unpriced(box):
    return [finding.id for finding in box.wb.source.findings() if finding.page == "prices"]


def test_a_hosted_model_in_use_is_named_until_it_has_a_price(box):
    replies = [reply("a", model="novel", at=ago(1)), reply("b", model="retired", at=ago(40)), reply("c", at=ago(1))]
    box.write(TRANSCRIPT, jsonl(*replies))
    record = event("token_usage_record", ago(1), response_id="r", usage={"input_tokens": 5})
    box.write(rollout("a"), jsonl(*header("a", model_provider="ollama-local"), record))
    assert (unpriced(box), box.path(LEDGER).exists()) == ([], False)
    box.wb.spend()
    assert unpriced(box) == ["unpriced-novel"]
    assert "novel has no price" in box.command("doctor")
    box.wb.set("prices", "plans.codex", 20).apply()
    assert unpriced(box) == ["unpriced-novel"]
    box.wb.set("prices", "aliases.novel", "claude-haiku-4-5").apply()
    assert unpriced(box) == []


def test_a_damaged_note_is_written_again(box):
    box.write(TRANSCRIPT, jsonl(reply("a", model="novel", at=ago(1))))
    box.write(box.path(LEDGER).with_name("unpriced.json"), b"\xff{")
    assert unpriced(box) == []
    box.wb.spend()
    assert unpriced(box) == ["unpriced-novel"]
