import pytest

from workbench.limits.records import amount
from workbench.reports.wording import cost
from workbench.shared.wording import clipped, money, size_words
from workbench.spend.records import Figure


@pytest.mark.parametrize(
    ("usd", "words"),
    [
        (0, "$0.00"),
        (0.5, "$0.50"),
        (0.1234, "$0.12"),
        (1234.5, "$1,234.50"),
        (0.00999, "$0.01"),
        (0.003, "$0.0030"),
        (0.00002, "$0.000020"),
        (-2, "−$2.00"),
    ],
)
def test_spend_limits_and_reports_spell_an_amount_alike(usd, words):
    assert {money(usd), Figure(usd).in_words(), amount("max_cost", usd), cost(usd, at_least=False)} == {words}


def test_a_change_has_a_sign_unless_it_is_only_rounding():
    changes = [1, -0.004, 0.1 + 0.2 - 0.3, None]
    assert [money(usd, signed=True) for usd in changes] == ["+$1.00", "−$0.0040", "$0.00", "unknown"]


def test_a_rate_is_not_rounded_to_the_cent():
    assert [money(rate, exact=True) for rate in (0.075, 3.125, 10)] == ["$0.075", "$3.125", "$10.00"]


def test_sizes_are_in_powers_of_a_thousand():
    assert [*map(size_words, (999, 1500, 123_400_000, None))] == ["999 bytes", "1.5 kB", "123 MB", "?"]


def test_only_text_past_the_limit_is_clipped():
    assert [clipped(text, 3) for text in ("abc", "abcd")] == ["abc", "ab…"]
