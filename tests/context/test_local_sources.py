"""A folder on this computer as the source of a skill or a plugin."""

import sys

import pytest

from tests.plugins.kits import MANIFESTS, PLACES, make
from tests.skills.making import skill
from workbench import WorkbenchError
from workbench.context.fetching import parse_origin


def files_of(box, folder):
    top = box.path(folder)
    return sorted(file.relative_to(top).as_posix() for file in top.rglob("*") if file.is_file())


def test_a_skill_comes_without_what_git_ignores(box):
    box.write(".gitignore", ".env\nnotes/\n*.log\n")
    box.write("pdf/SKILL.md", skill("pdf"))
    for name in (".env", "notes/keys.txt", "sample.log", "new.py"):
        box.write(f"pdf/{name}", "TOKEN=dummy\n")
    box.git("add", "--force", "pdf/sample.log")
    change = box.wb.install_skills(".")
    assert "Not copied, since git ignores them: pdf/.env, pdf/notes." in change.notes
    change.apply()
    assert files_of(box, "~/.agents/skills/pdf") == ["SKILL.md", "new.py", "sample.log"]
    box.write("pdf/.env", "TOKEN=another\n")
    assert not box.wb.skill_updates().available.any()


def test_a_link_does_not_bring_an_ignored_file_back(box):
    box.write(".gitignore", ".env\n")
    box.write(".env", "TOKEN=dummy\n")
    box.write("pdf/SKILL.md", skill("pdf"))
    box.path("pdf/settings").symlink_to("../.env")
    with pytest.raises(WorkbenchError, match="link to nothing"):
        box.wb.install_skills(".")


@pytest.mark.parametrize("agent", MANIFESTS)
def test_so_does_a_plugin(box, agent):
    box.write(".gitignore", ".env*\n")
    box.write("kit/.env.local", "TOKEN=dummy\n")
    change = box.wb.install_plugins(agent, make(box, agent, "kit"))
    assert "Not copied, since git ignores them: .env.local." in change.notes
    change.apply()
    assert ".env.local" not in files_of(box, PLACES[agent])


def test_a_package_keeps_what_was_built_for_it(box):
    box.write(".gitignore", "dist\nnode_modules\n.env\n")
    for name in ("dist/main.js", "node_modules/dep/index.js", ".env"):
        box.write(f"kit/{name}", "")
    box.write("kit/package.json", {"name": "kit", "main": "dist/main.js"})
    box.wb.install_plugins("opencode", "kit").apply()
    assert files_of(box, PLACES["opencode"]) == ["dist/main.js", "node_modules/dep/index.js", "package.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_a_private_file_stays_private(box):
    box.write("~/source/pdf/SKILL.md", skill("pdf"))
    box.write("~/source/pdf/.env", "TOKEN=dummy\n").chmod(0o600)
    box.wb.install_skills("~/source").apply()
    assert box.path("~/.agents/skills/pdf/.env").stat().st_mode & 0o077 == 0


def test_an_ignored_file_in_the_installed_copy_counts_as_an_edit(box):
    box.write(".gitignore", ".env\n")
    box.write("~/source/pdf/SKILL.md", skill("pdf"))
    box.wb.install_skills("~/source", scope="project").apply()
    box.write(".agents/skills/pdf/.env", "PORT=1\n")
    box.write("~/source/pdf/SKILL.md", skill("pdf", "Newer"))
    assert any("was edited" in risk for risk in box.wb.update_skills().plan.risks)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("skills/pfd", "Did you mean skills/pdf"),
        ("skils/pdf", "Did you mean skills/pdf"),
        ("skills/other", "write github:skills/other"),
        ("./absent", "There is no folder"),
        ("~/absent/kit", "There is no folder"),
    ],
)
def test_a_mistyped_folder_is_not_looked_for_on_github(box, typed, said):
    box.write("skills/pdf/SKILL.md", skill("pdf"))
    with pytest.raises(WorkbenchError, match=said):
        parse_origin(typed, box.wb.source.home)


def test_what_is_meant_is_still_understood(box):
    box.write("skills/pdf/SKILL.md", skill("pdf"))
    home = box.wb.source.home
    assert [parse_origin(typed, home).github for typed in ("acme/pdf", "github:skills/pdf")] == [
        "acme/pdf",
        "skills/pdf",
    ]
    assert parse_origin("skills/pdf/SKILL.md", home).location == str(box.path("skills/pdf"))
