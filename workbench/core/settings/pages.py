"""Gather all that an agent's page shows."""

from msgspec import structs

from workbench.agents.layers import LoadedLayer, Stack
from workbench.agents.presence import has_traces
from workbench.core.records import AgentInfo, LayerInfo, SettingsPage
from workbench.core.settings.effective import all_settings
from workbench.core.settings.findings import findings_of
from workbench.core.settings.targets import scopes_of
from workbench.files.keys import format_key
from workbench.home import Home
from workbench.shared.remark import Remark

__all__ = ["agent_info", "settings_page", "with_remarks"]


def settings_page(stack: Stack, home: Home) -> SettingsPage:
    return SettingsPage(
        agent=agent_info(stack, home),
        about=stack.agent.about,
        scopes=scopes_of(stack),
        layers=[_layer_info(layer) for layer in stack.layers if layer.exists or layer.spec.preferred],
        settings=all_settings(stack),
        findings=findings_of(stack),
    )


def with_remarks(page: SettingsPage, remarks: dict[str, Remark]) -> SettingsPage:
    """Put each remark under the row that has its key."""
    rows = [
        structs.replace(row, remarks=[*row.remarks, remarks[row.key]]) if row.key in remarks else row
        for row in page.settings
    ]
    return structs.replace(page, settings=rows)


def agent_info(stack: Stack, home: Home) -> AgentInfo:
    program = stack.agent.program
    location = program.location(home) if program else None
    return AgentInfo(
        id=stack.agent.id,
        name=stack.agent.name,
        location=str(location) if location else None,
        version=program.version(location) if program and location else None,
        install=program.install_command(home) if program else None,
        configured=any(layer.exists for layer in stack.layers) or has_traces(stack.agent, home),
    )


def _layer_info(layer: LoadedLayer) -> LayerInfo:
    place = layer.spec.scope, layer.spec.name, format_key(layer.spec.root)
    if not layer.exists:
        return LayerInfo(*place, "missing", None)
    return LayerInfo(*place, "inactive" if layer.inactive else "active", layer.inactive or layer.spec.caveat)
