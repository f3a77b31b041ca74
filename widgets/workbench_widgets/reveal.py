"""A button that shows what masks hide. The values go to the browser in one message, and nothing keeps them."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from workbench import Workbench
from workbench.core.records import FileText, Setting
from workbench.files.masking import has_mask
from workbench.mcp.records import ServerInfo
from workbench.reveal.records import Revealed
from workbench_widgets.parts import STATIC, make
from workbench_widgets.session import Session

__all__ = ["Reveal", "for_file", "for_server", "for_setting"]


class Reveal(anywidget.AnyWidget):
    """The Reveal button. Its only state is its label, so a saved notebook holds a button and no value."""

    _esm = (STATIC / "reveal.js").read_text(encoding="utf-8")
    label = traitlets.Unicode().tag(sync=True)


def for_setting(session: Session, setting: Setting) -> list[Reveal]:
    """The button for a row, if any layer's value is masked."""
    shown = [setting.key, setting.value, setting.overridden, setting.merged, setting.ignored]
    if not has_mask(shown):
        return []
    return _offered(
        session, setting.key, lambda workbench: workbench.services.reveal.setting(setting.agent, setting.key)
    )


def for_server(session: Session, server: ServerInfo) -> list[Reveal]:
    """The button for an MCP server, if its entry has a part that can be masked."""
    if not (server.env or server.headers or has_mask(server.target)):
        return []
    return _offered(session, server.name, lambda workbench: workbench.services.reveal.server(server.agent, server.id))


def for_file(session: Session, opened: FileText) -> list[Reveal]:
    """The button for the text editor, if the file has a mask."""
    if not has_mask(opened.text):
        return []
    return _offered(
        session, session.short(opened.file), lambda workbench: workbench.services.reveal.file(opened.file, opened.seen)
    )


def _offered(session: Session, label: str, look_up: Callable[[Workbench], list[Revealed]]) -> list[Reveal]:
    workbench = session.workbench
    if not workbench.can("reveal"):
        return []

    def answer(button: Reveal, request: dict[str, Any], _: object) -> None:
        found = look_up(workbench)
        values = [[session.short(revealed.place), revealed.value] for revealed in found]
        button.send({"asker": request["asker"], "values": values})

    button = make(Reveal, "wb-reveal", label=label)
    button.on_msg(session.guard(answer))
    return [button]
