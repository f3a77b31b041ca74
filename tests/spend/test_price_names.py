"""A model is priced as what it is, however an agent or an export spells it."""

import pytest

from workbench.spend.tariffs import list_tariff


def rates(model, provider="", variant=""):
    period = list_tariff(provider, model, variant).periods[-1][0]
    return period and period.rates


@pytest.mark.parametrize(
    ("spelled", "model", "variant"),
    [
        ("claude-4.5-sonnet-thinking", "claude-sonnet-4-5", ""),
        ("claude-4.1-opus", "claude-opus-4-1", ""),
        ("claude-4.6-opus-max-thinking", "claude-opus-4-6", ""),
        ("claude-opus-4-8-thinking-high-fast", "claude-opus-4-8", "speed=fast"),
        ("anthropic/claude-fable-5.1", "claude-fable-5-1", ""),
        ("gpt-5.5-medium", "gpt-5.5", ""),
        ("gpt-5.5-extra-high-fast", "gpt-5.5", "service_tier=priority"),
        ("gpt-5.4-mini-low", "gpt-5.4-mini", ""),
        ("gpt-5.1-codex-max-high", "gpt-5.1-codex-max", ""),
        ("gemini-3.1-pro", "gemini-3.1-pro-preview", ""),
        ("grok-4.5-high-fast", "grok-4.5-fast", ""),
    ],
)
def test_settings_in_a_name_give_the_models_rates_at_that_speed(spelled, model, variant):
    assert rates(spelled) == rates(model, variant=variant) is not None


@pytest.mark.parametrize("model", ["grok-4-fast", "composer-2.5-fast", "grok-4.5-fast"])
def test_a_model_whose_own_name_ends_so_keeps_its_own_price(model):
    assert rates(model) not in {None, rates(model.removesuffix("-fast"))}
    assert not list_tariff("", model, "").periods[-1][0].lacks_variant


def test_a_fast_model_without_a_fast_price_is_flagged():
    assert list_tariff("", "claude-4.6-opus-high-thinking-fast", "").periods[-1][0].lacks_variant


@pytest.mark.parametrize(
    ("provider", "model", "seller"),
    [
        ("", "glm-4.7", "zai"),
        ("anthropic", "GLM-4.7", "zai"),
        ("zai-coding-plan", "glm-4.7", "zai"),
        ("gateway", "z-ai/glm-4.7", "zai"),
        ("zhipuai-coding-plan", "glm-4.7", "zhipuai"),
    ],
)
def test_glm_gets_the_rate_of_the_vendor_that_sold_it(provider, model, seller):
    assert rates("glm-4.7", "zai") != rates("glm-4.7", "zhipuai")
    assert rates(model, provider) == rates("glm-4.7", seller)


@pytest.mark.parametrize("model", ["auto", "house-high-fast", "-fast", "ollama/gpt-oss-120b"])
def test_no_price_is_made_up(model):
    assert rates(model) is None
