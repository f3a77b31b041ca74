"""Requirements that both we and the real Codex are given."""

# Each has the requirements, the user's file, and then the values in effect, or None if Codex will not start.
CASES = [
    ('allowed_approval_policies = ["on-request"]', 'approval_policy = "never"', {"approval_policy": "on-request"}),
    ('allowed_approval_policies = ["never", "on-failure"]', "", {"approval_policy": None}),
    ('allowed_approval_policies = ["never"]', "", {"approval_policy": "never"}),
    ('allowed_approval_policies = ["untrusted"]', 'approval_policy = "never"', {"approval_policy": "untrusted"}),
    ('allowed_approvals_reviewers = ["user"]', 'approvals_reviewer = "auto_review"', {"approvals_reviewer": "user"}),
    (
        'allowed_sandbox_modes = ["workspace-write", "read-only"]',
        'sandbox_mode = "danger-full-access"',
        {"sandbox_mode": "read-only"},
    ),
    (
        'allowed_sandbox_modes = ["read-only", "workspace-write"]',
        'sandbox_mode = "workspace-write"',
        {"sandbox_mode": "workspace-write"},
    ),
    ('allowed_web_search_modes = ["live", "cached"]', 'web_search = "indexed"', {"web_search": "cached"}),
    ("allowed_web_search_modes = []", 'web_search = "live"', {"web_search": "disabled"}),
    (
        'model = "theirs"\nallow_login_shell = false\n[feedback]\nenabled = false',
        'model = "mine"\nallow_login_shell = true',
        {"model": "mine", "allow_login_shell": False, "feedback.enabled": False},
    ),
    ("[features]\nhooks = false", "[features]\nhooks = true", {"features.hooks": False}),
    ("[feature_requirements]\nhooks = false", "", {"features.hooks": False}),
    ('allowed_sandbox_modes = ["read-only"]', 'sandbox_mode = "danger-full-access"\napproval_policy = "never"', None),
    ('allowed_sandbox_modes = ["workspace-write"]', "", None),
    ("allowed_approval_policies = []", "", None),
    ('allowed_approval_policies = "never"', "", None),
    ('allowed_approval_policies = ["often"]', "", None),
    ('allow_login_shell = "no"', "", None),
    ("[broken", "", None),
]
SERVERS = "".join(f'[mcp_servers.{name}]\ncommand = "true"\n' for name in ("listed", "altered", "unlisted"))
ALLOWED_SERVERS = '[mcp_servers.listed.identity]\ncommand = "true"\n[mcp_servers.altered.identity]\ncommand = "other"\n'


def in_effect(wb, keys):
    if "error" in wb.findings().severity.tolist():
        return None
    return {key: setting.value if (setting := wb.get("codex", key)).file else None for key in keys or ()}
