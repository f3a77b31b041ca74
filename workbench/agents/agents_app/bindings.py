"""The profile's rows in the Agents app."""

from workbench.agents.facets.bindings import Bindings, mapped, plain

__all__ = ["FACET"]

_AS_THEY_ARE = {
    "general.name": "name",
    "general.pronouns": "pronouns",
    "machine.keep_awake": "keepsAwake",
    "machine.stay_awake_hours": "graceHours",
    # Those running are clamped to those not archived, so that limit goes first.
    "project.helpers_not_archived": "helperLimits.notArchived",
    "project.helpers_running": "helperLimits.running",
    "project.helpers_queued": "helperLimits.queued",
    "project.agents_may_archive": "helperLimits.agentsMayArchive",
    "project.low_disk_gb": "diskSpace.lowGB",
    "project.critical_disk_gb": "diskSpace.criticalGB",
}

FACET = Bindings(
    (
        *(plain(row, key) for row, key in _AS_THEY_ARE.items()),
        *(
            mapped(f"runtimes.{runtime}_permission", runtime, {"default": "default", "always": "alwaysApprove"})
            for runtime in ("cursor", "grok", "opencode")
        ),
        *(
            plain(f"runtimes.{runtime}_sandbox", f"defaults.{runtime}")
            for runtime in ("claude", "grok", "codex", "gemini")
        ),
        mapped(
            "machine.delete_archived_after",
            "keepFor",
            {days: f"days{days}" for days in (7, 14, 30, 90)} | {0: "forever"},
        ),
    )
)
