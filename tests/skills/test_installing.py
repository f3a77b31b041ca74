import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.sandbox import CLAUDE
from tests.skills.making import skill
from workbench import WorkbenchError
from workbench.cli import main
from workbench.context import fetching, git_store
from workbench.context.fetching import Origin, fetch, parse_origin

LOCK = "~/.agents/.skill-lock.json"


@pytest.fixture
def source(box):
    box.write(CLAUDE, {})
    box.write("~/source/skills/a/SKILL.md", skill("a"))
    box.write("~/source/skills/a/scripts/run.sh", "exit 1\n").chmod(0o755)
    box.write("~/source/skills/a/scripts.md", "About.\n")
    box.write("~/source/skills/b/SKILL.md", skill("b"))
    box.git("init", "-q", "-b", "main", box.path("~/source"))
    commit(box)
    return box.path("~/source").as_uri()


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hits = {"skills": [{"id": "o/r/pdf", "name": "pdf", "source": "o/r", "installs": 3}]}
            self.send_response(401 if ".git" in self.path else 200)
            self.send_header("WWW-Authenticate", 'Basic realm="r"')
            self.end_headers()
            self.wfile.write(json.dumps(hits if self.path.startswith("/api/search?q=pdf+%26") else []).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def commit(box):
    box.git("-C", box.path("~/source"), "add", "-A")
    box.git("-C", box.path("~/source"), "commit", "-qm", "Change")


def object_id(box, name):
    return subprocess.check_output(["git", "rev-parse", name], cwd=box.path("~/source"), text=True).strip()


def test_list_then_pick_records_the_origin_and_reaches_claude_code(box, source):
    assert [*box.wb.skills_in(source).name] == ["a", "b"]
    box.wb.install_skills(source, ["a"]).apply()
    (row,) = box.wb.skills("claude-code").itertuples()
    assert (row.name, row.state, row.origin, row.revision) == ("a", "listed", source, object_id(box, "HEAD"))
    assert box.json(LOCK)["skills"]["a"]["skillFolderHash"] == object_id(box, "HEAD:skills/a")
    assert box.path("~/.agents/skills/a/scripts/run.sh").stat().st_mode & 0o100
    box.wb.undo()
    assert not box.path("~/.agents").exists()


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("is_git", [True, False])
def test_only_a_changed_skill_is_marked_and_updated(box, source, scope, is_git):
    box.wb.install_skills(source if is_git else "~/source", scope=scope).apply()
    installed = box.path(f"{'~/' * (scope == 'user')}.agents/skills/a/SKILL.md")
    installed.write_text(skill("a", "My edit"))
    assert not box.wb.skill_updates().available.any()
    box.write("~/source/skills/a/SKILL.md", skill("a", "Newer"))
    commit(box)
    assert [*box.wb.skill_updates().available] == [True, False]
    change = box.wb.update_skills()
    assert "replaces those edits" in change.plan.risks[0]
    change.apply()
    assert "Newer" in installed.read_text()
    assert not box.wb.update_skills()
    box.wb.undo()
    assert "My edit" in installed.read_text()


def test_what_was_reviewed_is_what_is_installed(box, source):
    change = box.wb.install_skills(source, ["a"])
    box.write("~/source/skills/a/SKILL.md", skill("a", "Swapped"))
    commit(box)
    box.wb.skills_in(source)
    change.apply()
    assert box.read("~/.agents/skills/a/SKILL.md") == skill("a")


def test_removing_forgets_the_origin_and_undo_brings_all_back(box, source):
    box.wb.install_skills(source).apply()
    before = box.read(LOCK)
    box.wb.remove_skill("a").apply()
    assert [*box.json(LOCK)["skills"]] == [each.name for each in box.path("~/.claude/skills").iterdir()] == ["b"]
    box.wb.undo()
    assert json.loads(before) == box.json(LOCK)
    assert box.read("~/.claude/skills/a/scripts.md") == "About.\n"


@pytest.mark.parametrize("is_git", [True, False])
def test_bad_names_and_links_fail_alone_and_nothing_leaves_the_target(box, source, is_git):
    private = box.write("~/private.txt", "mine")
    for folder, name in {"up": "../../up", "root": str(box.home / "root"), "dot": ".."}.items():
        box.write(f"~/source/skills/{folder}/SKILL.md", skill(name))
    links = {"absolute": private, "relative": "../../../private.txt", "loop": "..", "inside": "../a/scripts"}
    for name, target in links.items():
        box.write(f"~/source/skills/{name}/SKILL.md", skill(name)).with_name("link").symlink_to(target)
    box.write("~/.agents/skills/b/SKILL.md", skill("b", "My own"))
    commit(box)
    outcome = box.wb.install_skills(source if is_git else "~/source").apply()
    assert sum("is not installed" in note for note in outcome.notes) == 7
    assert sorted(each.name for each in box.path("~/.agents/skills").iterdir()) == ["a", "b", "inside"]
    assert not any(each.is_symlink() for each in box.path("~/.agents").rglob("*"))
    assert box.read("~/.agents/skills/inside/link/run.sh") == "exit 1\n"
    assert "My own" in box.read("~/.agents/skills/b/SKILL.md")
    assert not {"up", "root"} & {each.name for each in box.home.iterdir()}


def test_no_hook_or_filter_runs(box, source):
    box.write("~/source/.gitattributes", "* filter=mark\n")
    commit(box)
    for name in ("post-checkout", "reference-transaction"):
        box.write(f"~/hooks/{name}", f"#!/bin/sh\ntouch {box.home}/ran\n").chmod(0o755)
    box.write("~/.gitconfig", f'[core]\nhooksPath = {box.home}/hooks\n[filter "mark"]\nsmudge = touch {box.home}/ran\n')
    box.wb.install_skills(source).apply()
    assert box.read("~/.agents/skills/b/SKILL.md") == skill("b")
    assert not box.path("~/ran").exists()


def test_a_newer_lock_file_is_left_alone(box, source):
    box.write(LOCK, {"version": 4, "skills": {}})
    with pytest.raises(WorkbenchError, match="version 4"):
        box.wb.install_skills(source)


def test_a_tag_and_a_subfolder_narrow_the_source(box, source):
    box.git("-C", box.path("~/source"), "tag", "-a", "v1", "-m", "One")
    box.write("~/source/skills/b/SKILL.md", skill("b", "Later"))
    commit(box)
    assert [*box.wb.skills_in(f"{source}#v1:skills/b").description] == ["Does a thing."]


def test_sources_as_people_type_them(box):
    home, url = box.wb.source.home, "https://github.com/o/r.git"
    assert parse_origin(" o/r ", home) == parse_origin(url, home) == Origin("git", url, None, "", "o/r")
    page = "https://github.com/o/r/blob/main/skills/pdf/SKILL.md"
    assert parse_origin(page, home) == Origin("git", url, "main", "skills/pdf", "o/r")
    for text in ("", "--upload-pack=x", "ext::true", "./missing", "https://me:word@example.com/r.git"):
        with pytest.raises(WorkbenchError):
            parse_origin(text, home)


@pytest.mark.parametrize("limit", ["MAX_FOLDER_BYTES", "MAX_FOLDER_FILES", "MAX_DOWNLOAD_BYTES", "MAX_ENTRIES"])
def test_a_source_past_a_limit_is_refused(box, source, monkeypatch, limit):
    monkeypatch.setattr(git_store if limit == "MAX_DOWNLOAD_BYTES" else fetching, limit, 2)
    with pytest.raises(WorkbenchError, match=r"limit|more than"):
        fetch(source, box.wb.source.home).folder("skills/a")


def test_a_repository_that_wants_a_password_fails_without_asking(box, server):
    with pytest.raises(WorkbenchError, match="cannot be fetched"):
        box.wb.skills_in(f"{server}/private.git")


def test_searching_a_marketplace(box, server):
    assert box.wb.search_skills("pdf & more", server).to_numpy().tolist() == [["pdf", "o/r", 3]]
    with pytest.raises(WorkbenchError, match="did not answer as a marketplace"):
        box.wb.search_skills("other", server)


def test_the_commands(box, source, capsys):
    def run(*arguments, status=0):
        assert main(["skills", *arguments, "--home", str(box.home)]) == status
        return "".join(capsys.readouterr())

    assert "Nothing is installed yet" in run("install", source)
    assert "missing is not installed" in run("install", source, "a", "missing", status=1)
    run("off", "a", "--agent", "claude-code")
    assert [each["state"] for each in json.loads(run("list", "--agent", "claude-code", "--json"))] == ["off"]
    assert run("show", "a") == skill("a")
    assert "up to date" in run("outdated")
    assert "Nothing to change" in run("update")
    run("remove", "a", "--yes")
    assert json.loads(run("--json")) == []


def test_fetches_of_one_source_take_turns_and_clear_up_after_one_that_died(box, source):
    home = box.wb.source.home
    with ThreadPoolExecutor(6) as pool:
        assert len({each.revision for each in pool.map(lambda _: fetch(source, home), range(6))}) == 1
    (store,) = home.data.glob("sources/*/objects")
    leftovers = [box.write(store.parent / name, "") for name in ("shallow.lock", "objects/pack/tmp_pack_1")]
    assert fetch(source, home).names()
    assert not any(each.exists() for each in leftovers)


def test_a_source_nested_past_the_limit_is_refused(box):
    box.write("~/deep/" + "d/" * 101 + "SKILL.md", "")
    with pytest.raises(WorkbenchError, match="more than 100 deep"):
        box.wb.skills_in("~/deep")
