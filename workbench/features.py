"""The list of features, and this computer with all of them."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from workbench.core.computer import Computer
from workbench.core.feature import Feature

if TYPE_CHECKING:
    from workbench.spend.spending import Spending

__all__ = ["ThisComputer", "all_features"]


@cache
def all_features() -> tuple[type[Feature], ...]:
    """Give every feature's service. They are imported here, so that reading one setting loads none of them."""
    from workbench.accounts.service import AccountsService
    from workbench.conversations.service import ConversationsService
    from workbench.drift.service import DriftService
    from workbench.external_agents.service import ExternalAgentsService
    from workbench.hosts.service import HostsService
    from workbench.instructions.service import InstructionsService
    from workbench.keybindings.service import KeybindingsService
    from workbench.limits.service import LimitsService
    from workbench.log_folders.service import LogFoldersService
    from workbench.mcp.service import McpService
    from workbench.mcp.testing.service import McpTestingService
    from workbench.model_catalog.service import ModelCatalogService
    from workbench.model_trials.service import ModelTrialsService
    from workbench.monitor.service import MonitorService
    from workbench.permissions.service import PermissionsService
    from workbench.plugins.service import PluginsService
    from workbench.profile.service import ProfileService
    from workbench.reach.service import ReachService
    from workbench.resources.service import ResourcesService
    from workbench.reveal.service import RevealService
    from workbench.skills.service import SkillsService
    from workbench.snapshots.service import SnapshotsService
    from workbench.spend.service import SpendService
    from workbench.storage.service import StorageService
    from workbench.watch.service import WatchService

    return (
        AccountsService,
        InstructionsService,
        McpService,
        ReachService,
        PluginsService,
        McpTestingService,
        SkillsService,
        ConversationsService,
        ExternalAgentsService,
        LogFoldersService,
        HostsService,
        LimitsService,
        ModelCatalogService,
        MonitorService,
        DriftService,
        ProfileService,
        ResourcesService,
        RevealService,
        KeybindingsService,
        ModelTrialsService,
        PermissionsService,
        SnapshotsService,
        SpendService,
        StorageService,
        WatchService,
    )


class ThisComputer(Computer):
    """The Source that `Workbench` opens by default."""

    def feature_kinds(self) -> tuple[type[Feature], ...]:
        return all_features()

    @cached_property
    def spending(self) -> "Spending":
        from workbench.spend.local import LocalSpending

        return LocalSpending(self.home)
