"""Computes a scan's findings once, and attaches them so that they travel with the scan. Blocking."""

from attrs import evolve, field, frozen

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.measured import Tree
from elbowroom.services.cleanup.catalogue.loading import Catalogue
from elbowroom.services.cleanup.finding.answers import ProgramAnswers, RememberedAnswers
from elbowroom.services.cleanup.finding.findings import Findings
from elbowroom.services.cleanup.finding.search import discover
from elbowroom.services.cleanup.finding.tracking import NO_ANSWERS, GitAnswers
from elbowroom.services.host.shared_blocks import SharedBlocks


@frozen(eq=False)
class Inspection:
    """An inspection holds the rules that apply to a scan, and what they found in it."""

    catalogue: Catalogue
    git_answers: GitAnswers = NO_ANSWERS
    """Git's answers so far. It is asked again only about repositories that have changed."""
    tree: Tree | None = None
    """The tree that `findings` describe. Both are None until the scan is inspected."""
    findings: Findings | None = None
    answers: RememberedAnswers = field(factory=dict)
    """What git and container engines said of this scan's folders."""

    @classmethod
    def of(cls, scan: Scan) -> "Inspection":
        assert isinstance(scan.inspection, Inspection), "whoever makes a scan gives it a catalogue"
        return scan.inspection


def with_catalogue(scan: Scan, catalogue: Catalogue, git_answers: GitAnswers = NO_ANSWERS) -> Scan:
    """Returns the scan with the rules that apply to it, but no findings yet."""
    answers = scan.inspection.answers if isinstance(scan.inspection, Inspection) else {}
    return evolve(scan, inspection=Inspection(catalogue, git_answers, answers=answers))


def without_findings(scan: Scan) -> Scan:
    """Returns a scan whose tree has changed, without the findings of the earlier tree."""
    return evolve(scan, inspection=evolve(Inspection.of(scan), tree=None, findings=None))


def inspected(scan: Scan) -> Scan:
    """Returns the scan with findings that fit its tree and the catalogue files as they are now."""
    known = Inspection.of(scan)
    catalogue = known.catalogue.refreshed()
    if known.tree is scan.tree and catalogue is known.catalogue:
        return scan
    # Imported late, since `elbowroom scan` lists no leftovers.
    from elbowroom.services.cleanup.finding.leftovers import find_leftovers

    answers = ProgramAnswers(scan, known.answers)
    findings, git_answers = discover(scan, catalogue, known.git_answers, answers)
    findings = evolve(findings, leftovers=find_leftovers(scan, findings))
    if scan.local and scan.status == "done":
        findings = evolve(findings, shared_blocks=SharedBlocks(scan.tree))
    return evolve(
        scan,
        inspection=Inspection(catalogue, git_answers, scan.tree, findings, answers.remembered),
    )


def inspected_for_briefing(scan: Scan) -> Scan:
    """Returns a finished scan with only the findings that label folders or account for shared blocks.

    It reads no clones or stores, so nothing may be offered for removal from the result.
    """
    catalogue = Inspection.of(scan).catalogue.refreshed()
    findings, _ = discover(scan, catalogue, NO_ANSWERS, None)
    findings = evolve(findings, shared_blocks=SharedBlocks(scan.tree) if scan.local else None)
    return evolve(scan, inspection=Inspection(catalogue, tree=scan.tree, findings=findings))


def findings_of(scan: Scan) -> Findings:
    """Returns the findings that a scan carries. A partial or outdated scan is inspected on each call."""
    findings = Inspection.of(inspected(scan)).findings
    assert findings
    return findings


def catalogue_of(scan: Scan) -> Catalogue:
    """Returns the catalogue that applies to a scan, with any edits made since."""
    return Inspection.of(scan).catalogue.refreshed()
