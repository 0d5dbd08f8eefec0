"""Breaks that share one build, with real compilers."""

import re
import subprocess

import pytest
from msgspec.structs import replace

import provediff
from provediff.execution.attempt import Attempt, Job
from provediff.execution.prepared_checkout import PreparedCheckout
from provediff.execution.switched_breaks import SwitchedBreaks
from provediff.model.probes import break_of
from provediff.model.run import LoadError, Place, Report
from provediff.model.tree import MemoryTree
from tests.needs import need
from tests.pipeline.quick.planned import plan
from tests.repos import Repo
from tests.toolchains.jvm.samples import GREEN, java_tests, pom

GO = {"go.mod": "module example.com/pool\n\ngo 1.20\n", "fee.go": "/* package doc */ package pool // fees\n"}
GO_FEE = """
func Fee(age int) int {
	if age < 6 {
		return 0
	}
	return age * 2
}
"""
CARGO = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "pool"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "#![deny(warnings)]\n",
}


def go_tests(**checks):
    tests = (
        f"func Test{name}(t *testing.T) {{\n\tif !({check}) {{\n\t\tt.Fail()\n\t}}\n}}\n"
        for name, check in checks.items()
    )
    return 'package pool\n\nimport "testing"\n\n' + "\n".join(tests)


@pytest.fixture
def probe_runs(monkeypatch):
    """The source that each run of a probe had, and its job."""
    runs, start = [], PreparedCheckout._start

    def note(checkout, job):
        if job.switchable:
            runs.append((tuple(job.overlay.written.values()), job))
        return start(checkout, job)

    monkeypatch.setattr(PreparedCheckout, "_start", note)
    return runs


def statuses(repo):
    receipt = provediff.verify(repo.commit().path)
    lines = {line: each.status for each in receipt.regions for line in range(each.start, each.end + 1)}
    return lines, receipt.probes


def builds(runs):
    return len({source for source, _ in runs})


def test_go_breaks_share_a_build_and_run_only_the_tests_of_their_line(tmp_path, probe_runs):
    need("go")
    tests = go_tests(Baby="Fee(1) == 0", Adult="Fee(30) == 60", Nothing="true")
    repo = Repo(tmp_path, GO).append("fee.go", GO_FEE).write({"fee_test.go": tests})

    lines, probes = statuses(repo)

    assert ({lines[4], lines[5], lines[7]}, builds(probe_runs)) == ({"proven"}, 1) and probes.ran >= 3
    on_the_last_line = (job for _, job in probe_runs if job.switched_on and job.switched_on.place.line == 7)
    assert {test.name for job in on_the_last_line for test in job.selection.tests} == {"TestAdult"}


def test_a_break_that_does_not_compile_is_left_out_of_the_shared_build(tmp_path, probe_runs):
    need("go")
    source = GO_FEE + "\nfunc Rest(left uint) uint {\n\tleft += 0\n\treturn left % 1\n}\n"
    tests = go_tests(Baby="Fee(1) == 0", Adult="Fee(30) == 60", Rest="Rest(3) == 0")
    repo = Repo(tmp_path, GO).append("fee.go", source).write({"fee_test.go": tests})

    lines, _ = statuses(repo)

    assert {lines[4], lines[5], lines[7], lines[12]} == {"proven"}
    assert builds([(source, job) for source, job in probe_runs if b"provediff: break" in source[0]]) == 2


def test_a_go_test_that_counts_allocations_does_not_see_our_code(tmp_path):
    need("go")
    tests = go_tests(Free="testing.AllocsPerRun(5, func() { Fee(30) }) == 0 && Fee(30) == 60")
    repo = Repo(tmp_path, GO).append("fee.go", GO_FEE).write({"fee_test.go": tests})

    receipt = provediff.verify(repo.commit().path, probes=1)

    assert (receipt.tests.passed, receipt.tests.failed) == (1, 0)
    assert not [each for each in receipt.findings if "flaky" in each.id]


def test_rust_breaks_share_a_build_and_one_that_no_test_catches_is_told(tmp_path, probe_runs):
    need("cargo")
    body = "    let twice = age * 2;\n    let _spare = age + 7;\n    twice + 1\n"
    fee = f"pub fn fee(age: u32) -> u32 {{\n{body}}}\n"
    test = "#[test]\nfn adult() {\n    assert_eq!(pool::fee(30), 61);\n}\n"
    repo = Repo(tmp_path, CARGO).append("src/lib.rs", fee).write({"tests/fee.rs": test})

    lines, _ = statuses(repo)

    assert [lines[3], lines[4], lines[5]] == ["proven", "executed", "proven"]
    assert builds(probe_runs) == 1


JAVA = """\
class Bed {
    final int rows;

    Bed(int rows) {
        super();
        this.rows = rows + 1;
    }

    int water() {
        int cans = rows * 2;
        for (int day = 0; day < 2; day++) cans += 3;
        if (cans > 0) return cans;
        throw new IllegalStateException();
    }

    public static void main(String[] words) {
        System.out.print(new Bed(2).water());
    }
}
"""


def test_each_java_break_does_in_the_shared_build_what_it_does_alone(tmp_path):
    need("javac")
    file, tests = "src/main/java/Bed.java", {"pom.xml": pom(), GREEN: java_tests("BedTest", "")}
    (assignment,) = plan(tests, {file: JAVA}).assignments
    statements, built = assignment.changed_edits.statements(), []

    def start(job):
        if (source := job.overlay.written[file]) not in built:
            built.append(source)
            (tmp_path / "Bed.java").write_bytes(source)
            said = subprocess.run(["javac", "Bed.java"], cwd=tmp_path, capture_output=True, text=True).stderr
            if lines := re.findall(r"Bed.java:(\d+): error", said):
                errors = tuple(LoadError(file, said, (Place(file, int(line)),)) for line in lines)
                return Attempt(Report(load_errors=errors, built=False), 1, 0, said, "", MemoryTree({}))
        printed = subprocess.run(["java", "Bed"], cwd=tmp_path, capture_output=True, text=True).stdout
        return Attempt(Report(finished=True), 0, 0, printed, "", MemoryTree({}))

    breaks = SwitchedBreaks(statements, MemoryTree({file: JAVA}), tmp_path / "switches")
    job = Job(code="head", invocation=assignment.invocations["head"], is_over=lambda _: False)
    targets = {fault.description: break_of(each, fault) for each in statements for fault in each.breaks}
    wanted = {
        "`+` to `-` in `rows + 1`": "8",
        "`*` to `/` in `rows * 2`": "7",
        "`<` to `<=` in `day < 2`": "15",
    }

    assert breaks.carry_out(job, start).tail == "12"
    assert {
        name: breaks.carry_out(replace(job, switched_on=targets[name]), start).tail for name in wanted
    } == wanted
    assert len(built) == 2  # the first has a copy without the `throw`
