"""Skills, commands and subagent definitions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change, Perform
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.skills.service import SkillsService

__all__ = ["SkillCalls"]


class SkillCalls(Calls):
    """A `skill` is a name, or the path of its file or folder."""

    @property
    def _skills(self) -> "SkillsService":

        return self.services.skills

    def skills(self, agent: str | None = None, *, calls: bool = False) -> "DataFrame":
        """Each skill, command, prompt and subagent as each agent sees it, with its description and body sized apart.

        With `calls`, the logs are read: 0 means never used, and a gap that the logs do not tell.
        """
        from workbench.skills.records import Skill

        return tables.frame_of(self._skills.skills(agent, calls=calls), Skill).astype({"calls": "Int64"})

    def read_skill(self, skill: str) -> str:
        """Its whole file, with secrets masked."""
        return self._skills.text(skill)

    def switch_skill(self, skill: str, agent: str, *, on: bool, scope: str = "user") -> Change:
        """Switch a skill in one agent's own settings."""
        return self.change([Perform("skills", "switch", {"skill": skill, "agent": agent, "on": on, "scope": scope})])

    def search_skills(self, query: str, marketplace: str | None = None) -> "DataFrame":
        """Ask skills.sh, or the marketplace at another address."""
        from workbench.skills.records import Hit

        return tables.frame_of(self._skills.search(query, marketplace), Hit)

    def skills_in(self, source: str) -> "DataFrame":
        """The skills in a folder, a git URL or owner/repo."""
        from workbench.skills.records import Offered

        return tables.frame_of(self._skills.offer(source).skills, Offered)

    def install_skills(self, source: str, names: Sequence[str] | None = None, *, scope: str = "user") -> Change:
        """Install the named skills of a source, or all. The notes name any that cannot be."""
        offer = self._skills.offer(source)
        picked = [each.name for each in offer.skills] if names is None else [names] if isinstance(names, str) else names
        arguments = {"source": source, "names": [*picked], "scope": scope, "revision": offer.revision}
        return self.change([Perform("skills", "install", arguments)])

    def skill_updates(self) -> "DataFrame":
        """Fetch the origin of each installed skill, and say which have changed."""
        from workbench.skills.records import Update

        return tables.frame_of(self._skills.check_updates(), Update)

    def update_skills(self, *skills: str) -> Change:
        """Update these skills, or all. The notes name any origin that cannot be fetched."""
        updates = self._skills.check_updates([*skills])
        due = [Perform("skills", "update", {"skill": e.file, "revision": e.revision}) for e in updates if e.available]
        failures = [f"{each.name} is not updated: {each.error}" for each in updates if each.error]
        if failures and len(failures) == len(updates):
            raise WorkbenchError(" ".join(failures))
        change = self.change(due)
        change.plan.notes.extend(failures)
        change.plan.failures.extend(failures)
        return change

    def remove_skill(self, skill: str) -> Change:
        """Remove a skill, command or subagent, with every link to it. Undo brings it back."""
        return self.change([Perform("skills", "remove", {"skill": skill})])
