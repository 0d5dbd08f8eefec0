"""An executor whose runner is a script. Planning, recovery, the log and the judge are the real ones."""

import math
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from provediff.change import open_snapshot
from provediff.execution.attempt import Attempt, Job
from provediff.execution.executor import ProjectExecutor
from provediff.execution.sides import Sides
from provediff.judge import judge
from provediff.model.assignment import other
from provediff.model.options import Options
from provediff.model.receipt import Receipt
from provediff.model.run import Report, TestId, TestResult
from provediff.model.scenario import Run
from provediff.model.timings import Stopwatch
from provediff.model.tree import MemoryTree
from provediff.pipeline.planning import plan_work
from provediff.pipeline.policy import read_policy
from provediff.pipeline.record import Record, read_record
from provediff.pipeline.stages import run_experiments
from provediff.toolchains import all_conventions

HANG = "hang"


def fails(message="AssertionError: 0 != 60", seconds=0.01):
    return {"outcome": "fail", "message": message, "seconds": seconds}


def passes(seconds=0.01):
    return {"outcome": "pass", "seconds": seconds}


@dataclass(frozen=True)
class Call:
    """One start of the scripted runner."""

    job: Job
    tree: MemoryTree  # the files as they would be in the checkout
    number: int  # of the starts on this side's code so far, from 1
    tests: tuple[TestId, ...]  # that it is to run

    @property
    def on_base(self):
        return self.job.code == "base"

    @property
    def is_alone(self):
        return bool(self.job.selection and self.job.selection.tests)

    def text(self, file):
        return (self.tree.read(file) or b"").decode()

    @property
    def limit(self):
        """The whole second at which it would be stopped."""
        return next(seconds for seconds in range(10_000) if self.job.is_over(seconds))

    def ends(self, report, exit_code, seconds=1.0, **more):
        return Attempt(report, exit_code, seconds, more.pop("tail", ""), "/checkout", self.tree, **more)

    def gives(self, **outcomes):
        """Runs the tests in order. Each passes, unless its name less `test_` is given another outcome."""
        results = []
        for test in self.tests:
            outcome = outcomes.get(test.name.rpartition("test_")[2], passes())
            if outcome == HANG:
                return self.ends(Report(tuple(results), interrupted=(test,)), None, self.limit)
            results.append(TestResult(test, **outcome))
        report = Report(tuple(results), finished=True, canary="failed" if self.job.canary else "absent")
        seconds = 1 + sum(result.seconds for result in results)
        return self.ends(report, int(any(result.outcome == "fail" for result in results)), seconds)


class ScriptedMachine:
    def __init__(self, sides, script, most_at_once):
        self.most_at_once = most_at_once
        self.calls = []
        self._sides, self._script, self._counts = sides, script, Counter()

    def take_turns(self):
        self.most_at_once = 1

    def start(self, job):
        own, donor = (self._sides.layouts[side].tree for side in (job.code, other(job.code)))
        files = {path: own.read(path) for path in own.paths}
        files |= {path: donor.read(path) for path in job.overlay.borrowed} | job.overlay.written
        tree = MemoryTree({path: content for path, content in files.items() if content is not None})
        tests = tuple(test for test in _tests_in(tree) if not job.selection or job.selection.covers(test))
        self._counts[job.code] += 1
        self.calls.append(call := Call(job, tree, self._counts[job.code], tests))
        return self._script(call)


def _tests_in(tree):
    for file in sorted(path for path in tree.paths if "/test_" in path):
        group = ""
        for words in map(str.split, tree.read(file).decode().replace("(", " ").splitlines()):
            if words[:1] == ["class"]:
                group = words[1]
            elif words[:1] == ["def"] and words[1].startswith("test_"):
                yield TestId(file, f"{group}::{words[1]}")


@dataclass(frozen=True)
class Played:
    receipt: Receipt
    record: Record
    calls: list[Call]

    @property
    def runs(self):
        return [each for project in self.record.projects for each in project.entries if isinstance(each, Run)]

    def count(self, purpose):
        return sum(run.scenario.purpose == purpose for run in self.runs)


def judged_again(record, with_output_tail=False):
    """Saves the record, opens it, and judges that."""
    opened = msgspec.msgpack.decode(msgspec.msgpack.encode(record), type=Record)
    return judge(read_record(opened), with_output_tail)


def play(repo, script, probes=0, most_at_once=1, most_starts=None):
    """Verifies the repository's change with `script(call)` as its runner. Time is up after `most_starts`."""
    repo.commit()
    options = Options(probes=probes)
    with open_snapshot(repo.path, options, all_conventions().install_layout) as snapshot:
        trees = {side: snapshot.tree(side) for side in ("base", "head")}
        work = plan_work(snapshot.change, trees, read_policy(snapshot, repo.path, options), quick=False)
        sides = Sides(snapshot.change, work.evidence.analysis, work.layouts)

        def timed(call):
            if most_starts is not None and len(machine.calls) > most_starts:
                sides.deadline = -math.inf
                return call.ends(Report(interrupted=call.tests[:1]), None)
            return script(call)

        machine = ScriptedMachine(sides, timed, most_at_once)

        @contextmanager
        def executor_for(assignment):
            yield ProjectExecutor(assignment, sides, machine)

        record, evidence = run_experiments(work, probes, executor_for, lambda step: None, Stopwatch())
    receipt = judge(evidence)
    assert judged_again(record) == receipt
    return Played(receipt, record, machine.calls)
