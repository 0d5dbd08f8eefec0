"""Asks whether the proofs fail on base for the changed behaviour, or for its text or a version number."""

import re

from provediff.experiments.probes.rounds import Inquiry
from provediff.model.assignment import Assignment
from provediff.model.evidence import Observation, ProjectEvidence
from provediff.model.probes import TRAP_ALL, UNDO_ALL, Probe
from provediff.model.run import TestId
from provediff.toolchains import conventions_of, language_of

_NO_ERROR_CAME = re.compile(r"(?i).*(raise|throw|panic|exception|reject)")


def question_proofs(assignment: Assignment, evidence: ProjectEvidence) -> Inquiry:
    """Takes the changed behaviour away and leaves its text. For most changes that is one probe.

    A trap is the surer way, but says nothing of a test that also runs the changed code.
    """
    edits, probes = assignment.changed_edits, evidence.probes
    hits = _beyond_a_trap(assignment, evidence)
    doubted = frozenset(probes.proofs)
    if edits.trapped:
        if unseen := doubted - hits:
            (result,) = yield [Probe(TRAP_ALL, tuple(edits.trapped.items()), unseen, unseen)]
            doubted -= result.passed
        doubted = frozenset(test for test in doubted if test in hits or TestId(test.file, "") in hits)
    doubted -= {test.id for test in evidence.tests if _is_the_codes_doing(test.on_base)}
    if doubted and _can_be_commented_out(assignment):
        yield [Probe(UNDO_ALL, tuple(edits.commented_out.items()), doubted, doubted)]


def _beyond_a_trap(assignment: Assignment, evidence: ProjectEvidence) -> set[TestId]:
    """Gives the tests that run the changed code, and those that expect an error, which a trap would give."""
    reach = evidence.probes.reach
    statements = assignment.changed_edits.statements()
    hits = {test for statement in statements for test in reach.hits(statement) or ()}
    reaching = reach.tests(statements)
    return hits | {
        t.id for t in evidence.tests if t.id in reaching and _NO_ERROR_CAME.match(t.on_base.message)
    }


def _is_the_codes_doing(on_base: Observation) -> bool:
    """Text does not hang, and waiting for the hang once more would be slow."""
    return on_base.kind in ("hang", "timeout", "crash")


def _can_be_commented_out(assignment: Assignment) -> bool:
    """Code in another language reaches the tests through a build, which a probe may not repeat."""
    files, own = assignment.changed_edits.commented_out, conventions_of(assignment.project.ecosystem).suffixes
    return bool(files) and all(file.endswith(own) or not language_of(file) for file in files)
