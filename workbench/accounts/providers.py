"""The model providers that a credential can be for."""

from typing import Literal

from msgspec import Struct

from workbench.errors import WorkbenchError

__all__ = ["PROVIDERS", "Dialect", "ExtraField", "Provider", "find_provider"]

Dialect = Literal["anthropic", "openai", "google", "vertex"]


class ExtraField(Struct, frozen=True):
    """Something besides a key that a provider takes. It is never secret."""

    name: str
    label: str
    example: str = ""
    header: str | None = None
    """The request header that carries it."""
    variable: str | None = None
    """The environment variable that carries it to an agent."""


class Provider(Struct, frozen=True):
    """A service that runs models. An `openai` endpoint ends in its version, as `/v1`; others have it in each path."""

    id: str
    name: str
    endpoint: str | None
    dialect: Dialect
    variables: tuple[str, ...] = ()
    """Where programs look for its key. `run` sets the first."""
    fields: tuple[ExtraField, ...] = ()
    needs_key: bool = True
    local: bool = False
    check_path: str | None = None
    """What proves a key, where the list of models does not."""


_ANTHROPIC_FIELDS = (
    ExtraField("workspace", "Workspace", "wrkspc_…, if the key has several", "anthropic-workspace-id"),
)
_OPENAI_FIELDS = (
    ExtraField("organization", "Organization", "org-…", "OpenAI-Organization"),
    ExtraField("project", "Project", "proj_…", "OpenAI-Project"),
)
_VERTEX_FIELDS = (
    ExtraField("project", "Project", "my-project", variable="GOOGLE_CLOUD_PROJECT"),
    ExtraField("location", "Location", "global", variable="GOOGLE_CLOUD_LOCATION"),
)
_MODEL = (ExtraField("model", "Default model"),)
_GOOGLE_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_AI_API_KEY")

PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider(
            "anthropic",
            "Anthropic",
            "https://api.anthropic.com",
            "anthropic",
            ("ANTHROPIC_API_KEY",),
            _ANTHROPIC_FIELDS,
        ),
        Provider("openai", "OpenAI", "https://api.openai.com/v1", "openai", ("OPENAI_API_KEY",), _OPENAI_FIELDS),
        Provider("google", "Google", "https://generativelanguage.googleapis.com", "google", _GOOGLE_VARIABLES),
        Provider(
            "vertex", "Vertex AI", "https://aiplatform.googleapis.com", "vertex", ("GOOGLE_API_KEY",), _VERTEX_FIELDS
        ),
        Provider("xai", "xAI", "https://api.x.ai/v1", "openai", ("XAI_API_KEY",)),
        Provider(
            "openrouter",
            "OpenRouter",
            "https://openrouter.ai/api/v1",
            "openai",
            ("OPENROUTER_API_KEY",),
            check_path="/key",
        ),
        Provider("mistral", "Mistral", "https://api.mistral.ai/v1", "openai", ("MISTRAL_API_KEY",)),
        Provider("deepseek", "DeepSeek", "https://api.deepseek.com/v1", "openai", ("DEEPSEEK_API_KEY",)),
        Provider("compatible", "OpenAI-compatible", None, "openai", (), _MODEL, needs_key=False),
        Provider(
            "ollama",
            "Ollama",
            "http://localhost:11434/v1",
            "openai",
            ("OLLAMA_API_KEY",),
            _MODEL,
            needs_key=False,
            local=True,
        ),
        Provider(
            "lmstudio",
            "LM Studio",
            "http://localhost:1234/v1",
            "openai",
            ("LMSTUDIO_API_KEY",),
            _MODEL,
            needs_key=False,
            local=True,
        ),
    )
}


def find_provider(provider: str) -> Provider:
    if provider not in PROVIDERS:
        raise WorkbenchError(f"There is no such provider. Choose from: {', '.join(PROVIDERS)}.")
    return PROVIDERS[provider]
