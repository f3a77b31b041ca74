import random

import pytest
from msgspec import UNSET, structs

from tests.sandbox import CLAUDE
from workbench import ConflictError, WorkbenchError
from workbench.core.change import SetText, SetValue

ALLOW = "permissions.allow"
TOKEN = "Bash(deploy --token=hunter2-hunter2)"


def opened(box, key, edit):
    slot = box.wb.get("claude-code", key).slots["user"]
    return SetValue("claude-code", key, edit(slot.value), seen=slot.seen)


def opened_text(box, file, old, new):
    text = box.wb.source.read_file(str(box.path(file)))
    assert old in text.text
    return SetText(text.file, text.text.replace(old, new), text.seen)


def allow(box, rules):
    box.write(CLAUDE, {"permissions": {} if rules is None else {"allow": [f"Bash({rule})" for rule in rules]}})


def allowed(box):
    return "".join(rule[5:-1] for rule in box.json(CLAUDE)["permissions"]["allow"])


def rules_edit(box, base, mine, theirs):
    allow(box, base)
    request = opened(box, ALLOW, lambda _: [f"Bash({rule})" for rule in mine])
    allow(box, theirs)
    return request


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("a", "am", "at", "atm"),
        (None, "m", "t", "tm"),
        ("a", "am", None, "m"),
        ("ab", "b", "abt", "bt"),
        ("ab", "amb", "tab", "tamb"),
        ("a", "asm", "sa", "sam"),
        ("abc", "ac", "cba", "ca"),
        ("abc", "cba", "abct", "cbat"),
        ("abc", "mbc", "abt", "mbt"),
        ("abc", "c", "ac", "c"),
    ],
)
def test_lists_merge_by_entry(box, base, mine, theirs, merged):
    box.wb.change([rules_edit(box, base, mine, theirs)]).apply()
    assert allowed(box) == merged


@pytest.mark.parametrize(("side", "merged"), [("mine", "mbxy"), ("theirs", "tbxy")])
def test_one_entry_changed_twice_shows_both_and_a_pick_keeps_the_other_entries(box, side, merged):
    request = rules_edit(box, "ab", "mby", "tbx")
    with pytest.raises(ConflictError, match=r'Yours: \["Bash\(m\)"\]\nSaved: \["Bash\(t\)"\]'):
        box.wb.change([request])
    box.wb.change([structs.replace(request, prefer=side)]).apply()
    assert allowed(box) == merged


def test_a_pick_does_not_cover_a_later_change(box):
    request = opened(box, "model", lambda _: "mine")
    box.write(CLAUDE, {"model": "theirs"})
    change = box.wb.change([structs.replace(request, prefer="mine")])
    box.write(CLAUDE, {"model": "later"})
    with pytest.raises(ConflictError, match="later"):
        change.apply()


def test_random_additions_and_removals_are_all_kept(box):
    dice = random.Random(14)
    for _ in range(25):
        mine, theirs = ([rule for rule in "abcdef" if dice.random() < 0.7] for _ in range(2))
        for side, new in ((mine, "mn"), (theirs, "tu")):
            for rule in new:
                side.insert(dice.randrange(len(side) + 1), rule)
        request = rules_edit(box, "abcdef", mine, theirs)
        box.wb.change([structs.replace(request, prefer="mine")]).apply()
        kept = set(allowed(box))
        assert kept - set("tu") == (set(mine) & set(theirs)) | set("mn")
        assert set("tu") <= kept or set("abcdef") - set(mine) - set(theirs)


def test_a_commands_arguments_are_not_mixed(box):
    box.write("~/.codex/config.toml", 'notify = ["say"]\n')
    slot = box.wb.get("codex", "notify").slots["user"]
    box.write("~/.codex/config.toml", 'notify = ["say", "-v", "Ann"]\n')
    with pytest.raises(ConflictError):
        box.wb.change([SetValue("codex", "notify", ["say", "-v", "Bo"], seen=slot.seen)])


def test_masked_entries_keep_their_secrets_and_stay_out_of_the_plan(box):
    box.write(CLAUDE, {"env": {"A_KEY": "first-secret", "B_KEY": "gone-secret"}, "permissions": {"allow": [TOKEN]}})
    requests = [opened(box, "env", lambda env: env | {"M": "1"}), opened(box, ALLOW, lambda rules: [*rules, "Read"])]
    env = {"A_KEY": "rotated-secret", "T_KEY": "their-secret"}
    box.write(CLAUDE, {"env": env, "permissions": {"allow": ["Edit", TOKEN]}})
    change = box.wb.change(requests)
    sent = repr([request.value for request in change.plan.requests])
    assert "secret" not in sent
    assert "hunter2" not in sent
    change.apply()
    assert box.json(CLAUDE) == {"env": env | {"M": "1"}, "permissions": {"allow": ["Edit", TOKEN, "Read"]}}


def test_a_conflict_shows_no_secret(box):
    box.write(CLAUDE, {"env": {"A_KEY": "first-secret"}})
    requests = [
        opened(box, "env", lambda _: {"A_KEY": "my-secret"}),
        opened_text(box, CLAUDE, "••••••(1)", "my-secret"),
    ]
    box.write(CLAUDE, {"env": {"A_KEY": "their-secret"}})
    for request in requests:
        with pytest.raises(ConflictError) as conflict:
            box.wb.change([request])
        assert "-secret" not in str(conflict.value)


def test_removing_a_key_that_has_changed_is_a_conflict(box):
    box.write(CLAUDE, {"model": "a"})
    request = opened(box, "model", lambda _: UNSET)
    box.write(CLAUDE, {"model": "b"})
    with pytest.raises(ConflictError, match=r'Yours: \(removed\)\nSaved: "b"'):
        box.wb.change([request])


@pytest.mark.parametrize(
    ("theirs", "merged"),
    [
        ("ONE\ntwo\nthree\n", "ONE\ntwo\nmine\nthree\n"),
        ("one\nTWO\nTHREE\n", None),
        ("one\ntwo\nTHREE\n", "one\ntwo\nmine\nTHREE\n"),
        ("one\ntwo\ntheirs\nthree\n", "one\ntwo\ntheirs\nmine\nthree\n"),
        ("one\ntwo\nmine\nthree\nfour", "one\ntwo\nmine\nthree\nfour"),
        ("\ufeffONE\r\ntwo\r\nthree\r\n", "\ufeffONE\r\ntwo\r\nmine\r\nthree\r\n"),
    ],
)
def test_text_merges_by_line(box, theirs, merged):
    box.write("AGENTS.md", "one\ntwo\nthree\n")
    request = opened_text(box, "AGENTS.md", "two\n", "two\nmine\n")
    box.write("AGENTS.md", theirs)
    if merged is None:
        with pytest.raises(ConflictError, match=r"Yours: two\n +mine\n +three\nSaved: TWO\n +THREE"):
            box.wb.change([request])
    else:
        box.wb.change([request]).apply()
        assert box.read("AGENTS.md") == merged


def test_a_mask_follows_its_secret_when_the_numbers_shift(box):
    box.write(CLAUDE, {"model": "a", "env": {"A_KEY": "first-secret"}})
    request = opened_text(box, CLAUDE, "A_KEY", "B_KEY")
    box.write(CLAUDE, {"my_token": "their-secret", "model": "a", "env": {"A_KEY": "first-secret"}})
    box.wb.change([request]).apply()
    assert box.json(CLAUDE) == {"my_token": "their-secret", "model": "a", "env": {"B_KEY": "first-secret"}}


@pytest.mark.parametrize("order", [1, -1])
def test_two_edits_of_one_change_merge_and_are_never_someone_else(box, order):
    box.write(CLAUDE, {"model": "a", "language": "en"})
    text = opened_text(box, CLAUDE, '"a"', '"typed"')
    with pytest.raises(WorkbenchError, match="another of your pending edits"):
        box.wb.change([text, opened(box, "model", lambda _: "chosen")][::order])
    box.wb.change([text, opened(box, "language", lambda _: "fr")][::order]).apply()
    assert box.json(CLAUDE) == {"model": "typed", "language": "fr"}
