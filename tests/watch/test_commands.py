from tests.sandbox import CLAUDE


def test_watch_keep_and_undo(box, run):
    box.write(CLAUDE, {"model": "opus"})
    run("watch", "add", CLAUDE)
    box.write(CLAUDE, {"model": "haiku"})
    assert '+  "model": "haiku"' in run("watch", "keep", CLAUDE, "--dry-run")
    assert [row["state"] for row in run("watch", "--json")] == ["edited"]
    run("watch", "keep", CLAUDE)
    box.write(CLAUDE, {"model": "sonnet"})
    assert run("watch", "undo", CLAUDE, "--json")["written"]
    assert box.json(CLAUDE) == {"model": "haiku"}
    run("watch", "remove", CLAUDE)
    assert "not watched" in run("watch", "keep", CLAUDE, fails=True)
