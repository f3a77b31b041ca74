"""Resources that need no declaration: the screen and the browsers, each for one holder at a time."""

from workbench.agents.facets.resources import Declaration
from workbench.agents.installation import Program
from workbench.home import Home

__all__ = ["BUILT_IN", "found_on"]

_SCREEN = "screen"
_BROWSERS = {
    "Chrome": (Program(("google-chrome", "google-chrome-stable"), mac_app="Google Chrome.app"), "Google/Chrome"),
    "Chromium": (Program(("chromium", "chromium-browser"), mac_app="Chromium.app"), "Chromium"),
    "Edge": (Program(("microsoft-edge",), mac_app="Microsoft Edge.app"), "Microsoft/Edge"),
    "Brave": (Program(("brave-browser",), mac_app="Brave Browser.app"), "BraveSoftware/Brave-Browser"),
    "Firefox": (Program(("firefox", "firefox-esr"), mac_app="Firefox.app"), "Mozilla Firefox"),
    "Safari": (Program(mac_app="Safari.app"), None),
}
"""Each browser with its folder on Windows, where browsers are not on the PATH."""

# Any of these can be leased, found or not: processes differ in their environment, and must agree on the line.
BUILT_IN = {
    _SCREEN: Declaration("Lease this before moving the pointer, typing into windows or recording the screen."),
    **{
        f"browser:{name.lower()}": Declaration(f"Lease this before driving {name} with the user's own profile.")
        for name in _BROWSERS
    },
}


def found_on(home: Home) -> dict[str, Declaration]:
    names = [f"browser:{name.lower()}" for name, browser in _BROWSERS.items() if _is_installed(home, *browser)]
    return {name: BUILT_IN[name] for name in ([_SCREEN, *names] if _has_screen(home) else names)}


def _has_screen(home: Home) -> bool:
    if home.system_root is None:
        return False
    # An MCP server or an ssh session is not told of the display, but can see its socket.
    is_served = any(home.system_root.glob("tmp/.X11-unix/X*"))
    return home.platform != "linux" or is_served or any(map(home.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _is_installed(home: Home, program: Program, windows_folder: str | None) -> bool:
    if home.platform != "windows":
        return program.location(home) is not None
    roots = [*map(home.variable_path, ("PROGRAMFILES", "PROGRAMFILES(X86)")), home.app_data("Local")]
    folders = [root / windows_folder for root in roots if root and windows_folder]
    return any(next(folder.glob(pattern), None) for folder in folders for pattern in ("*.exe", "Application/*.exe"))
