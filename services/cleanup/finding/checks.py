"""Applies the `check` that a cache rule names to one of its targets. Blocking."""

import posixpath

from attrs import evolve

from elbowroom.protocol.text import clip, escape
from elbowroom.services.cleanup.catalogue.rules import Cache, Protection, filled
from elbowroom.services.cleanup.finding.findings import ProtectedPath, Target
from elbowroom.services.cleanup.finding.versions import DEFAULT_READERS
from elbowroom.services.cleanup.finding.workspaces import project_of, why_not_gone

_DEFAULT = Protection(id="default-version", kind="program", what="the default version", names=("default",))


def checked(target: Target, local: bool) -> Target | str:
    """Returns the target with what its check shows, or a sentence that says why it is no target."""
    rule, name = target.rule, posixpath.basename(target.path)
    assert isinstance(rule, Cache)
    if rule.check == "workspace":
        return _checked_workspace(target, local)
    if rule.check == "huggingface":
        name = hub_id(name)
    target = evolve(target, command=filled(rule.clean, name, target.path) if "{name}" in rule.clean else "")
    if rule.check not in DEFAULT_READERS:
        return target
    defaults = DEFAULT_READERS[rule.check](posixpath.dirname(target.path)) if local else None
    if defaults and name in defaults:
        return evolve(target, protected=ProtectedPath(_DEFAULT, target.path))
    if defaults:
        standing = f"It is not the default, which is {clip(escape(defaults[0]), 60)}."
    else:
        standing = "Which version is the default is unknown."
    return evolve(target, doubts=(standing, *target.doubts))


def hub_id(folder_name: str) -> str:
    """Returns `model/owner/name` for Hugging Face's folder `models--owner--name`."""
    kind, *names = folder_name.split("--")
    return "/".join((kind.removesuffix("s"), *names))


def _checked_workspace(target: Target, local: bool) -> Target | str:
    project = project_of(target.path) if local else None
    if project is None:
        return "Which local project it belongs to is unknown."
    belongs = f"Its project, {clip(escape(project), 200)},"
    if target.home:
        return f"{belongs} is another user's, whose drives may not be mounted."
    if why := why_not_gone(project):
        return f"{belongs} {why}."
    return evolve(
        target, proof="its project is gone", doubts=(f"{belongs} is gone or moved.", *target.doubts)
    )
