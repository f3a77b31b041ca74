"""Make a skill, and see which agents have it."""

from workbench.skills.service import SkillsService


def skill(name, description="Does a thing.", body="Body.\n"):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}"


def feature(box):
    return box.wb.source.feature(SkillsService)


def states(box, name):
    return {each.agent: each.state for each in feature(box).skills() if each.name == name}
