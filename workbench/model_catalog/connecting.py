"""Write a saved local or compatible connection into an agent's settings."""

from msgspec import structs

from workbench.accounts.endpoints import same_endpoint
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.records import ConnectionInfo
from workbench.agents.facets.model_settings import Endpoint, ListedModel, ModelRows
from workbench.core.change import SetValue
from workbench.core.staging import Staging
from workbench.errors import WorkbenchError
from workbench.files.keys import format_key
from workbench.files.masking import mask
from workbench.model_catalog.catalog import provider_id
from workbench.model_catalog.discovered import is_model_name, recall

__all__ = ["chosen_models", "stage_connection"]


def chosen_models(
    staging: Staging, connection: ConnectionInfo, names: list[str], context: int | None
) -> list[ListedModel]:
    """Give the named models, or else all that were discovered. `context` is for those whose endpoint states none."""
    if context is not None and context <= 0:
        raise WorkbenchError("A context window is a number of tokens above 0.")
    known = {model.id: model for model in recall(staging.home, connection)}
    names = names or [*known] or [*filter(None, [connection.fields.get("model")])]
    if not names:
        raise WorkbenchError(f"No models are known for {connection.id}. Test the connection first, or name some.")
    if not all(map(is_model_name, names)):
        raise WorkbenchError("A model's name is one line, with no braces, quotes or dollar signs.")
    listed = (known.get(name, ListedModel(name, name)) for name in dict.fromkeys(names))
    return [structs.replace(model, context=model.context or context) for model in listed]


def stage_connection(
    staging: Staging, agent: str, rows: ModelRows, connection: ConnectionInfo, models: list[ListedModel]
) -> None:
    provider = rows.endpoint_id(provider_id(connection))
    # An agent may derive a variable from the id, even for a connection with no key.
    variables = {connection.variable, f"{provider.upper().replace('-', '_')}_API_KEY"}
    for other in PROVIDERS.values():
        if other.id != connection.provider and (taken := variables & {*other.variables}):
            raise WorkbenchError(
                f"By its name, {connection.id} would be sent {other.name}'s key from {taken.pop()}. "
                "Save it under another name."
            )
    stack = staging.stack(agent)
    # What a repository says about a provider must not be copied into the user's own file.
    own = [layer.written for layer in stack.active if layer.spec.scope == "user"]
    holders = [(data, found) for data in own for found in rows.endpoints(data) if found.provider == provider]
    settings, old = holders[-1] if holders else ({}, None)
    if old and old.address and not same_endpoint(old.address, connection.endpoint):
        staging.risks.append(
            f"{stack.agent.name} now sends {provider} to {mask(old.address)}. "
            f"Its prompts, and any key that it holds for {provider}, will go to {connection.endpoint} instead."
        )
    endpoint = Endpoint(provider, connection.endpoint, models, connection.variable)
    for path, value in rows.connect(endpoint, settings, staging.notes).items():
        staging.set_value(SetValue(agent, format_key(path), value))
