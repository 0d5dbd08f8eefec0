"""Searches one project for witnesses: records its tests, tries inputs on both sides, and runs the pins."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from random import Random

from msgspec.json import encode
from msgspec.structs import replace

from provediff.analysis.file_names import is_code
from provediff.analysis.layout import Layout
from provediff.experiments.runs import ProjectRuns
from provediff.experiments.witnesses.changed_source import ChangedSource
from provediff.experiments.witnesses.recorded_tests import choose_tests
from provediff.model.change import Change, Side
from provediff.model.edits import Statement
from provediff.model.evidence import ProbeEvidence
from provediff.model.inputs import BESIDE, RecordedStep
from provediff.model.reach import Reach
from provediff.model.run import Place, Selection, TestId
from provediff.model.search import Confined, ConfinedRun, Found, SearchOutcome
from provediff.toolchains import witness_kit_of
from provediff.toolkit.witnesses.kit import Addition, Site, WitnessKit
from provediff.witnesses.comparison import Comparison, NoAnswerError
from provediff.witnesses.search import (
    BESIDE_A_PROOF,
    FOR_GUESSES,
    QUICKLY_BESIDE_A_PROOF,
    SEED,
    WITHOUT_A_PROOF,
    Budget,
    Search,
)
from provediff.witnesses.seeds import Seed, choose_seeds, nearness, read_recording, repeatable, seeds_in
from provediff.witnesses.supply import Supply
from provediff.witnesses.variations import Variations
from provediff.witnesses.writing import written

_MOST_SEEDS = 300
_MOST_SUPPLYING = 3000  # seeds whose values are drawn from


def search_project(
    runs: ProjectRuns, confined: Confined, change: Change, layouts: Mapping[Side, Layout]
) -> None:
    """Adds the search's outcome, and the runs of its tests, to the project's log."""
    evidence = runs.read.evidence()
    probes = evidence.probes
    statements = _worth_comparing(probes)
    if evidence.base_setup or runs.assignment.is_new or not statements:
        return
    kit = witness_kit_of(runs.assignment.project.ecosystem)
    statements = [each for each in statements if kit and each.file.endswith(kit.suffixes)]
    if not kit or not statements:
        runs.log.append(SearchOutcome(obstacle="language"))
    elif reason := confined.why_not():
        runs.log.append(SearchOutcome(obstacle="unconfined", detail=reason))
    else:
        runs.say("looking for an input on which the change behaves differently")
        runs.stopwatch.enter("recording calls")
        search = _ProjectSearch(runs, confined, kit, layouts, change, statements)
        runs.log.append(outcome := search.run(probes))
        _run_pins(runs, outcome.found, search.fixtures)


def _worth_comparing(probes: ProbeEvidence) -> list[Statement]:
    statements = [statement for edit in probes.edits for statement in edit.statements]
    # Base has nothing to compare new code with. Without a proof, it may yet take over from old code.
    is_all_new = all(each.is_new for each in statements) and bool(probes.proofs or probes.by_name)
    return [] if probes.obstacle or is_all_new else statements


def _run_pins(runs: ProjectRuns, found: Sequence[Found], fixtures: Mapping[str, bytes]) -> None:
    files = {each.witness.test_file: each.witness.pins_new.encode() for each in found}
    files |= {each.old_test_file: each.witness.pins_old.encode() for each in found}
    if files:
        runs.say("running the tests that pin the differences")
        runs.stopwatch.enter("pinning witnesses")
        laid: dict[Side, dict[str, bytes]] = {"base": {**fixtures, **files}, "head": files}
        selection = Selection(tuple(files))
        runs.together([partial(runs.make, "pins", side, side, selection, files=laid[side]) for side in laid])


def _fixtures(change: Change, head: Layout) -> dict[str, bytes]:
    """The tests' data that the change adds or edits. Base gets it too, so that only the code differs."""
    paths = (file.new_path for file in change.files if file.new_path)
    data = (path for path in paths if head.role(path) == "support" and not is_code(path))
    return {path: content for path in data if (content := head.tree.read(path)) is not None}


def _content(seed: Seed) -> bytes:
    return encode((seed.input, seed.file, sorted(seed.marks)))


class _ProjectSearch:
    def __init__(
        self,
        runs: ProjectRuns,
        confined: Confined,
        kit: WitnessKit,
        layouts: Mapping[Side, Layout],
        change: Change,
        statements: Sequence[Statement],
    ) -> None:
        self._runs, self._confined, self._kit, self._layouts = runs, confined, kit, layouts
        self._statements, self._base = statements, change.base
        self.fixtures = _fixtures(change, layouts["head"])
        trees = {side: layout.tree for side, layout in layouts.items()}
        self._source = ChangedSource(statements, change, trees, kit.marking)

    def run(self, probes: ProbeEvidence) -> SearchOutcome:
        suite, names = self._runs.read.suite(), self._source.hints.functions
        assert suite
        tests = choose_tests(self._runs.assignment, probes, self._statements, suite.results.by_test, names)
        proofs = {test.file for test in (*probes.proofs, *probes.by_name)}
        question = [self._base, tests, sorted(proofs)]
        files = {self._example((), tests), *(test.file for test in tests)}
        return self._confined.search(question, files, partial(self._from_tests, tests, proofs, probes.reach))

    def _from_tests(self, tests: Sequence[TestId], proofs: set[str], reach: Reach) -> SearchOutcome:
        source, names = self._source, self._source.hints.functions
        recordings = self._record(tests)
        # Tests may go through their rows in another order each time, and the search must repeat.
        recorded = sorted((seed for each in recordings for seed in seeds_in(each)), key=_content)
        seeds = choose_seeds(recorded, source.marks, names, _MOST_SEEDS)
        example = self._example(seeds, tests)
        is_near = nearness(frozenset().union(*(seed.marks for seed in seeds)), source.marks) >= BESIDE
        seeds = seeds if is_near else [*self._guesses(source.lines, example), *seeds]
        passed = {number for recording in recordings for step in recording for number in step.marks}
        if not seeds:
            return replace(self._coverage(passed), obstacle="no-calls")
        try:
            beside_a_proof = QUICKLY_BESIDE_A_PROOF if self._runs.assignment.quick else BESIDE_A_PROOF
            budget = beside_a_proof if proofs else WITHOUT_A_PROOF
            outcome = self._search(seeds, recorded, example, proofs, passed, budget)
        except NoAnswerError as error:
            return replace(self._coverage(passed), obstacle="no-answer", detail=str(error))
        if is_near and not (proofs or outcome.found):
            return self._with_guesses(outcome, reach, recorded, example)
        return outcome

    def _with_guesses(
        self, outcome: SearchOutcome, reach: Reach, recorded: Sequence[Seed], example: str
    ) -> SearchOutcome:
        """Makes up calls for the changed code that no test or input has run."""
        lines: dict[str, list[int]] = defaultdict(list)
        for each in self._statements:
            is_unrun = reach.is_unreached(each) and Place(each.file, each.line) not in outcome.passed
            if is_unrun and each.file in outcome.files:
                lines[each.file].append(each.line)
        with suppress(NoAnswerError):
            if guesses := self._guesses(lines, example):
                more = self._search(guesses, recorded, example, set(), set(), FOR_GUESSES)
                return replace(outcome, inputs=outcome.inputs + more.inputs, found=more.found)
        return outcome

    def _guesses(self, lines: Mapping[str, Sequence[int]], example: str) -> list[Seed]:
        inputs = self._kit.guesses(self._site("head", example), lines) if lines else ()
        return [Seed(input, is_guessed=True) for input in inputs]

    def _search(
        self,
        seeds: Sequence[Seed],
        recorded: Sequence[Seed],
        example: str,
        proofs: set[str],
        passed: set[int],
        budget: Budget,
    ) -> SearchOutcome:
        kit, source, chance = self._kit, self._source, Random(SEED)
        self._runs.stopwatch.enter("trying inputs")
        others = recorded[:: len(recorded) // _MOST_SUPPLYING + 1]
        inputs = list(dict.fromkeys(seed.input for seed in (*seeds, *others)))
        steps = [step for input in inputs for step in input]
        supply = Supply(source.hints, inputs, chance)
        variations = Variations(supply, kit.dialect, steps)
        runs = (
            self._confined_run(site, side, kit.evaluator(site, [seed.input for seed in seeds]))
            for side in self._sides
            for site in [self._site(side, example)]
        )
        private = self._confined.private_folders()
        with self._confined.evaluators(runs) as (base, head):
            comparison = Comparison(base, head, kit.encode, source.marks, supply.keeps_types, private)
            tested = proofs.union(self._runs.assignment.changed_tests["head"]) if proofs else ()
            search = Search(seeds, source.marks, comparison, variations, chance, budget, tested)
            differences = search.run()
        site, first = self._site("head", example), self._statements[0]
        found = (
            written(each, kit, site, source.marks, Place(first.file, first.line)) for each in differences
        )
        return replace(
            self._coverage(passed | search.passed),
            inputs=search.inputs,
            found=tuple({each.witness.key: each for each in found}.values()),
            reached=search.has_reached_the_change,
            was_cut_short=search.was_cut_short,
        )

    _sides: tuple[Side, ...] = ("base", "head")

    def _record(self, tests: Sequence[TestId]) -> list[list[RecordedStep]]:
        head, files = self._layouts["head"], list(dict.fromkeys(test.file for test in tests))
        site = self._site("head", self._example((), tests))
        helpers = head.loaded_on_the_test_side(files)
        added = self._kit.recorder(site, [*files, *helpers], self._source.lines)
        chosen = (*tests, *added.selection.tests, *(TestId(file, "") for file in added.selection.files))
        selection = Selection(tuple(dict.fromkeys(test.file for test in chosen)), chosen)
        run = self._confined_run(site, "head", Addition(added.files, selection))
        recordings = map(read_recording, self._confined.record(run))
        private = self._confined.private_folders()
        return [[repeatable(step, private) for step in recording] for recording in recordings]

    def _example(self, seeds: Sequence[Seed], tests: Sequence[TestId]) -> str:
        """The test file that most seeds come from, and that base has too if any does."""
        head, base = self._layouts["head"], self._layouts["base"]
        counts = Counter(seed.file for seed in [each for each in seeds if each.marks] or seeds)
        files = dict.fromkeys([*(test.file for test in tests), *self._runs.assignment.test_files])
        fit = [file for file in files if file.endswith(self._kit.suffixes) and head.role(file) == "test"]
        return min(fit or files, key=lambda file: (-counts[file], file not in base.tree.paths))

    def _site(self, side: Side, example: str) -> Site:
        assignment = self._runs.assignment
        return Site(assignment.project, assignment.invocations[side].plan, self._layouts[side].tree, example)

    def _confined_run(self, site: Site, side: Side, added: Addition) -> ConfinedRun:
        own = self._kit.with_runtime(site, self._source.marked) if side == "head" else self.fixtures
        has_examples = self._runs.log.has_restarted_for("example-variables")
        return ConfinedRun(side, added.selection, own | added.files, self._kit.mailbox(), has_examples)

    def _coverage(self, passed: set[int]) -> SearchOutcome:
        marks = list(enumerate(self._source.marks))
        untaken = (Place(mark.file, mark.line) for at, mark in marks if mark.is_branch and at not in passed)
        return SearchOutcome(
            files=tuple(self._source.marked),
            passed=frozenset(
                Place(mark.file, mark.line + further)
                for at, mark in marks
                if at in passed
                for further in range(mark.more_lines + 1)
            ),
            untaken=tuple(dict.fromkeys(untaken)),
        )
