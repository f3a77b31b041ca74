import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.shared.tokens import estimate_tokens

# Each has o200k's real count.
TEXTS = {
    "Markdown": (
        "# Rules\n\n- Run `make test` before you commit.\n- Keep each change small, and say why it is needed.\n- Never edit files in `vendor/`.\n",
        35,
    ),
    "a tool's schema": (
        '{"name":"read_file","description":"Read a file from the disk.","inputSchema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}',
        36,
    ),
    "code": (
        "def total(items):\n    prices = [item.price * item.count for item in items]\n    return round(sum(prices), 2)\n",
        28,
    ),
    "German": ("Führe vor jedem Commit die Tests aus und erkläre, warum die Änderung nötig ist.", 19),
    "Russian": ("Перед каждым коммитом запускай тесты и объясняй, зачем нужно изменение.", 17),
    "Japanese": ("コミットする前に必ずテストを実行し、変更が必要な理由を説明してください。", 23),
}


@pytest.mark.parametrize("kind", TEXTS)
def test_an_estimate_is_near_the_real_count(kind):
    text, real = TEXTS[kind]
    assert estimate_tokens(text) == pytest.approx(real, abs=6)


@given(st.text(st.characters()), st.text(st.characters(), min_size=1))
def test_more_text_never_has_fewer_tokens(text, more):
    assert estimate_tokens(text + more) >= max(1, estimate_tokens(text))


def test_no_text_has_none_and_one_endless_word_has_many():
    assert (estimate_tokens(""), estimate_tokens("x" * 9000)) == (0, 1125)


def test_it_needs_no_tokenizer():
    code = "import sys; sys.modules['quicktok'] = None; from workbench.shared.tokens import *; print(estimate_tokens('hi'))"
    assert int(subprocess.check_output([sys.executable, "-c", code])) > 0
