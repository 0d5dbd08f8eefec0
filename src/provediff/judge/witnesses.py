"""Decides what the search for witnesses shows about a change."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from provediff.judge.statuses import StatementStatus
from provediff.judge.wording import count, finding, listed, within
from provediff.model.edits import Statement
from provediff.model.evidence import ChangedCode, Evidence, ProjectEvidence
from provediff.model.receipt import Finding, SearchCounts, Witness
from provediff.model.run import Place
from provediff.model.search import Found, SearchEvidence, SearchObstacle

_MOST_SHOWN = 5
PIN_STEP = "Meant? `provediff pin` writes the test. Not meant? `provediff pin --old` writes one that fails."
_CHECK_IT = "Add a test that calls this code and checks its result. It may pass on both sides."
_EITHER_STEP = "If behaviour changed, add a test that fails without the change. If it is a refactor, say so."
_OBSTACLES: dict[SearchObstacle, str] = {
    "language": "its language has no search",
    "unconfined": "made-up inputs cannot be confined here ({})",
    "no-calls": "no test calls the changed code in a way that can be repeated",
    "no-answer": "inputs could not be tried on {}",
}


def shown(evidence: Evidence) -> tuple[Found, ...]:
    """Gives the receipt's witnesses, most telling first."""
    found = {each.witness.key: each for search in _searches(evidence.projects) for each in search.confirmed}
    return tuple(found.values())[:_MOST_SHOWN]


def counts(evidence: Evidence) -> SearchCounts | None:
    """Counts the inputs that were tried, if any were."""
    outcomes = [search.outcome for search in _searches(evidence.projects)]
    inputs = sum(each.inputs for each in outcomes)
    reused = sum(each.inputs for each in outcomes if each.is_reused)
    return SearchCounts(inputs, reused) if inputs else None


def not_checked(evidence: Evidence) -> Iterator[str]:
    """Says where no search, or only part of one, was made."""
    for project in evidence.projects:
        where, outcome = within(project.project.root), project.search and project.search.outcome
        if outcome and outcome.obstacle:
            why = _OBSTACLES[outcome.obstacle].format(outcome.detail)
            yield f"Inputs that show the change{where} were not searched for: {why}."
        elif outcome and outcome.was_cut_short:
            yield f"The search for inputs{where} ran out of time after {count(outcome.inputs, 'input')}."


class Remark(Struct, frozen=True):
    """What the search adds to the finding that nothing proves a change."""

    text: str = ""
    step: str = ""
    is_about_a_refactor: bool = False  # it says why the claim of one is not accepted


class Searched:
    """What the searches say about one project's changed code."""

    def __init__(self, evidence: Evidence, code: ChangedCode, projects: Sequence[ProjectEvidence]) -> None:
        self._code, self._projects = code, projects
        self._files = {source.file for source in code.sources}
        self._claims_refactor = evidence.claims_refactor
        searches = _searches(projects)
        self.found = [each for each in shown(evidence) if each.witness.file in self._files]
        self._doubts = [
            each.witness
            for search in searches
            for each in (*search.confirmed, *search.unconfirmed)
            if each.witness.file in self._files
        ]
        self._outcomes = [search.outcome for search in searches if search.outcome.inputs]

    @property
    def saw_a_difference(self) -> bool:
        """Whether the sides differed on some input, even if no test could be written for it."""
        return bool(self._doubts)

    def beside_a_proof(self) -> Iterator[Finding]:
        """Gives the findings about a change that a test proves."""
        if crashes := [each.witness for each in self.found if each.is_new_crash]:
            title = f"An input that worked before now crashes{within(self._code.root)}"
            step = "Not meant? `provediff pin --old` writes a test that fails until it is mended."
            yield _resting_on(crashes, "provediff/side-effect", title, "", step)

    def behaviour_changed(self, rest: str) -> Finding:
        """Gives `change-not-proven` for a change that has a witness. `rest` follows them in its detail."""
        where = within(self._code.root)
        title = f"Behaviour changed{where}, and no test notices"
        if self._claims_refactor:
            title, rest = f"This refactor changes behaviour{where}", ""
        return _resting_on([each.witness for each in self.found], "change-not-proven", title, rest, PIN_STEP)

    def refactor_checked(self, regions: Sequence[StatementStatus]) -> Finding | None:
        """Gives the finding for a claimed refactor that ran whole and showed no difference."""
        if not self._claims_refactor or not regions or self.why_unchecked(regions).text:
            return None
        inputs = count(sum(outcome.inputs for outcome in self._outcomes), "input")
        detail = (
            f"Every changed statement and branch ran, and base and head agreed on {inputs}. That is no proof."
        )
        first = regions[0].statement
        title = f"A refactor{within(self._code.root)} that showed no difference"
        return finding("provediff/refactor-checked", title, first.file, first.line, detail)

    def why_unchecked(self, regions: Sequence[StatementStatus]) -> Remark:
        """Says why the claim of a refactor is not accepted, or tells of an unconfirmed difference."""
        if self._doubts:
            return Remark(f"The sides differed on {self._doubts[0].call}, but a test of that did not hold.")
        if not self._claims_refactor:
            return Remark(step=_EITHER_STEP if any(outcome.reached for outcome in self._outcomes) else "")
        why, step = self._gap_in_refactor(regions)
        return Remark(f"It claims to be a refactor, but {why}.", step, True) if why else Remark()

    def _gap_in_refactor(self, regions: Sequence[StatementStatus]) -> tuple[str, str]:
        """What was not compared, and the next step."""
        marked = {file for outcome in self._outcomes for file in outcome.files}
        if not any(outcome.reached for outcome in self._outcomes):
            return "no input could be compared on the changed code", _CHECK_IT
        if others := sorted(self._files - (marked & {region.statement.file for region in regions})):
            return f"the change to {others[0]} could not be checked", _CHECK_IT
        if unrun := [each.statement for each in regions if not self._has_run(each)]:
            return (
                f"no test or input runs {_places(unrun)}",
                "Add a test that runs this code. It may pass on both sides.",
            )
        untaken = set.intersection(*(set(outcome.untaken) for outcome in self._outcomes))
        if own := sorted(
            (each for each in untaken if each.file in self._files), key=lambda p: (p.file, p.line)
        ):
            return (
                f"no test or input takes both ways at {_places(own)}",
                "Add a test that takes the other branch. It may pass on both sides.",
            )
        return "", ""

    def _has_run(self, region: StatementStatus) -> bool:
        statement = region.statement
        lines = (Place(statement.file, line) for line in range(statement.line, statement.end_line + 1))
        if any(place in outcome.passed for place in lines for outcome in self._outcomes):
            return True
        is_covered = any(project.probes.reach.hits(statement) for project in self._projects)
        return is_covered or region.status in ("proven", "guarded") or statement.is_quiet


def _searches(projects: Iterable[ProjectEvidence]) -> list[SearchEvidence]:
    return [project.search for project in projects if project.search]


def _places(places: Iterable[Place | Statement]) -> str:
    return ", ".join(listed(f"{each.file}:{each.line}" for each in places).splitlines())


def _resting_on(witnesses: Sequence[Witness], id: str, title: str, rest: str, step: str) -> Finding:
    lines = [f"{each.call}   was {each.old}, now {each.new}   {each.file}:{each.line}" for each in witnesses]
    detail, first = "\n".join(filter(None, [*lines, rest])), witnesses[0]
    keys = [each.key for each in witnesses]
    return finding(id, title, first.file, first.line, detail, next_step=step, witnesses=keys)
