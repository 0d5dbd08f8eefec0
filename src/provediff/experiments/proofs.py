"""Head's tests on the old code: do they fail without the change?"""

from dataclasses import dataclass, field

from msgspec.structs import replace

from provediff.experiments.long_suites import is_known_too_long
from provediff.experiments.matrix import Matrix
from provediff.experiments.trial import Trial, select
from provediff.model.evidence import MACHINE_CAUSES, UNKNOWN, Observation
from provediff.model.run import Selection, TestId

_NOT_THERE = Observation("error", "This project does not exist on base.", "name", loaded=False)
_NEEDS_OTHERS = Observation("unknown", "it passes only after tests in other files have run")


@dataclass
class OnBase:
    matrix: Matrix
    trials: list[Trial] = field(default_factory=list)
    examined: set[TestId] = field(default_factory=set)
    unsound: set[TestId] = field(default_factory=set)  # fail on head too when run as they were on base

    def observe(self, test: TestId) -> Observation:
        if self.matrix.assignment.is_new:
            return _NOT_THERE
        trial = next((trial for trial in self.trials if trial.covers(test)), None)
        seen = trial.observe(test) if trial else UNKNOWN
        return _NEEDS_OTHERS if test in self.unsound else seen

    def run_changed_tests(self) -> None:
        """Needs nothing from the suite's run, so it goes on beside it."""
        assignment = self.matrix.assignment
        if assignment.is_new:
            return
        if files := assignment.changed_tests["head"]:
            self.matrix.say("running the new and changed tests on base")
            self._run(files)
        if not any(trial.failing() or trial.pruned for trial in self.trials):
            self._run_old_tests()

    def finish(self, suite: Trial) -> None:
        """Now that head's results are known, follow up what could not be told without them."""
        passing = [test for test, result in suite.results.items() if result.outcome == "pass"]
        for trial in self.trials:
            # After a hang, the tests behind it could not be named until the suite had listed them.
            if trial.run and trial.run.report.interrupted:
                due = [test for test in passing if trial.covers(test) and test not in trial.results]
                if due:
                    trial.results |= self.matrix.trial("base", "head", select(due)).results
            self._examine(trial)
            for test in trial.failing():
                if trial.just_timed_out(test, suite.results.get(test)):
                    # It may be a busy machine's doing, so it is no proof. Nor was it seen to flip.
                    trial.flaky[test] = replace(trial.observe(test), outcome="unknown")
        is_proven = any(self.observe(test).failed for test in passing)
        if suite.finished and passing and not is_proven and not self.matrix.assignment.is_new:
            self._run_old_tests()

    def _run_old_tests(self) -> None:
        assignment = self.matrix.assignment
        done = {file for trial in self.trials if trial.selection for file in trial.selection.files}
        # Beside a suite that ran out of time, only the tests that ran in its place are worth running.
        pace = self.matrix.pace
        ran = {test.file for test in pace.results if pace.covers(test)} if pace else None
        candidates = assignment.nearest if is_known_too_long(self.matrix) else assignment.reaching
        files = [file for file in candidates if file not in done and (ran is None or file in ran)]
        if assignment.needs_proof and files:
            self.matrix.say("running the old tests that reach the change on base")
            self._run(tuple(files))

    def _run(self, files: tuple[str, ...]) -> None:
        self.trials.append(trial := self.matrix.trial("base", "head", Selection(files)))
        self._examine(trial)

    def _examine(self, trial: Trial) -> None:
        """A proof fails again on base, and passes on head when it is run in the same way."""
        pace = self.matrix.pace
        failed = [test for test in trial.failing() if test.name and test not in self.examined]
        if pace:
            failed = [test for test in failed if pace.observe(test).outcome == "pass"]
        else:  # what this machine lacks most likely fails head too, so that can wait until it is known
            failed = [test for test in failed if trial.observe(test).cause not in MACHINE_CAUSES]
        self.examined.update(failed)
        self.matrix.confirm("base", "head", trial, failed)
        doubtful = [t for t in failed if t not in trial.flaky and trial.observe(t).cause != "name"]
        for selection in (select, lambda tests: Selection(select(tests).files)):
            if doubtful:
                control = self.matrix.trial("head", "head", selection(doubtful))
                doubtful = [test for test in doubtful if control.observe(test).outcome != "pass"]
                if self.matrix.pace:
                    doubtful = [t for t in doubtful if self.matrix.pace.observe(t).outcome == "pass"]
        self.unsound.update(doubtful)
