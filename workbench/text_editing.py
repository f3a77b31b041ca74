"""Open a whole settings or Markdown file as masked text, and stage the edited text."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from workbench.change import SetText
from workbench.errors import ConflictError, FileError
from workbench.files.document import Document, syntax_of
from workbench.files.keys import digest
from workbench.files.masking import mask_document, unmask_text
from workbench.files.spans import BOM, newline_of
from workbench.files.workspace import Workspace, text_of
from workbench.models import FileText
from workbench.staging import refuse_escape

if TYPE_CHECKING:
    from workbench.computer import Computer

__all__ = ["read_file", "stage_text"]


def read_file(computer: "Computer", name: str) -> FileText:
    file, files = computer.home.expand(name), Workspace()
    blocked = _blocked(computer, file, files)
    document = files.document(file)
    text = mask_document(document, numbered=True) if document else ""
    return FileText(str(file), text.removeprefix(BOM).replace("\r\n", "\n"), digest(text_of(document)), blocked)


def stage_text(computer: "Computer", files: Workspace, request: SetText) -> SetText:
    file = computer.home.expand(request.file)
    if blocked := _blocked(computer, file, files):
        raise FileError(file, f"cannot be changed here: {blocked}")
    existing = files.document(file)
    seen = digest(text_of(existing))
    if request.seen not in {None, seen}:
        raise ConflictError(f"{file} was changed by someone else after you opened it. Nothing was written.")
    original = existing or Document(str(file), "", syntax_of(file))
    text = _with_traits_of(original.text, unmask_text(request.text, original))
    if existing or text:
        files.set_text(file, text, private=not computer.home.in_project(file))
    return structs.replace(request, seen=seen)


def _blocked(computer: "Computer", file: Path, files: Workspace) -> str | None:
    """Why a file may be read but not written. One that is no settings or Markdown file is refused."""
    home, agents = computer.home, computer.editable_agents()
    is_reachable = home.in_project(file) or file.is_relative_to(home.path)
    for agent in agents:
        specs = agent.layers(home, files)
        for spec in (each for each in specs if each.file == file):
            is_ours = is_reachable or any(each.preferred and each.scope == spec.scope for each in specs)
            return spec.locked or (None if is_ours else "it is managed for the whole computer")
    if (file.suffix.lower() == ".md" and ".." not in file.parts and is_reachable) or str(file) in computer.files():
        refuse_escape(home, file)
        return None
    raise FileError(file, "is neither an agent's settings file nor a Markdown file in this home or project")


def _with_traits_of(original: str, edited: str) -> str:
    """A browser's text box knows no byte-order mark and no carriage return, so put them back."""
    if "\r" not in edited and "\r\n" in original:
        endings = {line.removesuffix("\r"): line[len(line.removesuffix("\r")) :] for line in original.split("\n")[:-1]}
        *lines, last = edited.split("\n")
        usual = newline_of(original).removesuffix("\n")
        edited = "".join(line + endings.get(line, usual) + "\n" for line in lines) + last
    return BOM + edited.removeprefix(BOM) if original.startswith(BOM) else edited
