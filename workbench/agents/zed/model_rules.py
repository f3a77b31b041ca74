"""What Zed's compaction threshold and model parameters come to for one model."""

from workbench.agents.compaction import FALLBACK, SMALLEST_WINDOW, parse_threshold
from workbench.agents.facets.model_rules import ModelRules, ModelSettings
from workbench.agents.layers import Stack
from workbench.agents.zed.model_settings import COMPATIBLE
from workbench.files.keys import items_at, lookup
from workbench.shared.remark import Remark

__all__ = ["FACET"]

_BLOCKS = {"openrouter": "open_router", "amazon-bedrock": "bedrock"}


class ZedModelRules(ModelRules):
    """Zed gives a model the last entry of parameters that matches it, however general that is."""

    threshold_key = "agent.auto_compact.threshold"
    parameters_key = "agent.model_parameters"

    def settings(self, stack: Stack) -> ModelSettings:
        agent = stack.merged.get("agent", {})
        provider, model = (lookup(agent, ("default_model", part)) for part in ("provider", "model"))
        return ModelSettings(
            f"{provider}/{model}" if provider and model else None,
            lookup(agent, ("auto_compact", "enabled")) is not False,
            lookup(agent, ("auto_compact", "threshold")) or FALLBACK,
            agent.get("model_parameters", []),
        )

    def window(self, stack: Stack, model: str) -> int | None:
        provider, _, name = model.partition("/")
        for block in ((_BLOCKS.get(provider, provider),), *((kind, provider) for kind in COMPATIBLE)):
            for listed in reversed(items_at(stack.merged, ("language_models", *block, "available_models"))):
                if lookup(listed, ("name",)) == name and isinstance(window := listed.get("max_tokens"), int):
                    return window
        return None

    def compaction(self, settings: ModelSettings, window: int | None) -> tuple[int | None, Remark]:
        threshold, model = parse_threshold(settings.threshold), settings.model
        if not settings.compacts:
            return None, Remark("Auto-compact is off.")
        if threshold is None:
            tokens, remark = self.compaction(settings._replace(threshold=FALLBACK), window)
            return tokens, Remark(f"That is no threshold, so Zed uses {FALLBACK}. {remark.text}", "warning")
        if window is not None and window < SMALLEST_WINDOW:
            text = f"Zed never compacts {model}: its window of {window:,} tokens is under {SMALLEST_WINDOW:,}."
            return None, Remark(text, "warning")
        tokens = threshold.tokens(window)
        if window is None or tokens is None:
            unknown = f"The context window of {model} is not known" if model else "No default model is set"
            no_count = f"{unknown}, so there is no token count."
            return tokens, Remark(f"Zed compacts at {tokens:,} tokens. {unknown}." if tokens else no_count)
        if not 0 < tokens <= window:
            when = "is never reached" if tokens else "is passed at once"
            return tokens, Remark(f"This {when}: the window of {model} is {window:,} tokens.", "warning")
        return tokens, Remark(f"Zed compacts {model} at {tokens:,} of {window:,} tokens.")

    def parameters(self, settings: ModelSettings) -> tuple[int | None, Remark]:
        if settings.model is None:
            return None, Remark("No default model is set, so no entry can be said to win.")
        provider, _, name = settings.model.partition("/")
        hits = [
            (number, entry)
            for number, entry in enumerate(settings.parameters, 1)
            if isinstance(entry, dict)
            and entry.get("provider") in (None, provider)
            and entry.get("model") in (None, name)
        ]
        if not hits:
            return None, Remark(f"No entry matches {settings.model}, so it keeps its own temperature.")
        *hidden, (number, entry) = hits
        temperature = entry.get("temperature")
        effect = "it sets no temperature" if temperature is None else f"temperature {temperature:g}"
        hides = f" It hides entry {', '.join(str(earlier) for earlier, _ in hidden)}." if hidden else ""
        text = f"Entry {number} wins for {settings.model}: {effect}.{hides}"
        return number, Remark(text, "warning" if hidden and temperature is None else "")


FACET = ZedModelRules()
