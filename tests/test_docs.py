import re
from argparse import _SubParsersAction
from pathlib import Path

from workbench.cli import _parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_every_link_leads_somewhere_and_every_page_is_linked():
    links = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [link for link in links if not link.exists()] == []
    assert {page.resolve() for page in PAGES[1:]} <= links


def test_every_command_is_in_the_manual():
    (commands,) = [each for each in _parser()._actions if isinstance(each, _SubParsersAction)]  # noqa: SLF001
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in commands.choices if not re.search(rf"`{name}[` ]", manual)] == []
