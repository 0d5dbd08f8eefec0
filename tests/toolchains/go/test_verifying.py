import pytest

import provediff
from tests.needs import need
from tests.repos import Repo

FILES = {
    "go.mod": "module example.com/pool\n\ngo 1.20\n",
    "lane/lane.go": "package lane\n\nfunc Laps(metres int) int {\n\treturn metres / 50\n}\n",
    "lane/lane_test.go": """\
package lane

import "testing"

func TestLaps(t *testing.T) {
	for _, row := range []struct {
		name         string
		metres, laps int
	}{
		{"none", 0, 0},
		{"two", 100, 2},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := Laps(row.metres); got != row.laps {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestSprint(t *testing.T) {
	if Laps(50) != 1 {
		t.Fatal("not one lap")
	}
}
""",
    "gala/gala_test.go": """\
package gala

import (
	"fmt"

	"example.com/pool/lane"
)

func Example() {
	fmt.Println(lane.Laps(200))
	// Output: 4
}
""",
}


@pytest.fixture
def repo(tmp_path):
    need("go")
    return Repo(tmp_path / "pool", FILES)


def verify(repo):
    return provediff.verify(repo.commit().path, probes=0)


def test_only_the_tests_that_need_a_new_name_fail_for_it(repo):
    repo.edit("lane/lane.go", "metres / 50", "(metres + 49) / 50")
    repo.write({"lane/errors.go": "package lane\n\nfunc Name() string { return `fast` }\n"})
    repo.edit("lane/lane_test.go", '{"two"', '{"begun", 1, 1},\n\t\t{"two"')
    repo.edit("lane/lane_test.go", 'import "testing"', 'import (\n\t"errors"\n\t"strings"\n\t"testing"\n)')
    repo.append(
        "lane/lane_test.go",
        '\nfunc TestName(t *testing.T) {\n\tif !strings.HasPrefix(Name(), "f") {\n\t\tt.Fail()\n\t}\n}\n'
        '\nfunc TestIdle(t *testing.T) {\n\tif errors.New("") == nil {\n\t\tt.Fail()\n\t}\n}\n',
    )
    receipt = verify(repo)
    assert {proof.name: proof.strength for proof in receipt.proofs} == {
        "TestLaps/begun": "behaviour",
        "TestName": "existence",
        "TestIdle": None,
    }
    assert (receipt.verdict, receipt.tests.passed) == ("pass", 7)


def test_a_panic_hides_no_later_test(repo):
    repo.edit("lane/lane.go", "metres / 50", "metres / 50 * metres / metres")
    receipt = verify(repo)
    [finding] = [finding for finding in receipt.findings if finding.severity == "fail"]
    assert (finding.id, finding.file) == ("test-regressed", "lane/lane_test.go")
    assert "TestLaps/none: panic: runtime error: integer divide by zero" in finding.detail
    assert (receipt.tests.passed, receipt.tests.failed) == (2, 1)


@pytest.mark.parametrize("file", ["a_test.go", "z_test.go"])
def test_the_canary_outlives_a_panic(tmp_path, file):
    need("go")
    red = 'package lane\n\nimport "testing"\n\nfunc TestRed(*testing.T) { panic("no clock") }\n'
    files = {path: text for path, text in FILES.items() if not path.startswith("gala")}
    repo = Repo(tmp_path / "pool", files | {f"lane/{file}": red})

    receipt = verify(repo.append("lane/lane.go", "\n// Laps are whole.\n"))

    assert (receipt.tests.passed, receipt.tests.failed, receipt.not_checked) == (3, 1, ())


def test_code_that_does_not_compile_is_one_failure(repo):
    repo.edit("lane/lane.go", "/ 50", "/ length")
    [finding] = verify(repo).findings
    assert (finding.id, finding.severity) == ("suite-failing", "fail")
    assert "lane/lane.go:4: does not compile: undefined: length" in finding.detail


def test_rows_that_panic_in_a_random_order_were_already_failing(tmp_path):
    need("go")
    rows = ", ".join(f'"row{number}": 0' for number in range(40))
    test = f"""package lane

import "testing"

func TestShuffled(t *testing.T) {{
\tfor name := range map[string]int{{{rows}}} {{
\t\tt.Run(name, func(t *testing.T) {{ panic("no clock") }})
\t}}
}}
"""
    repo = Repo(tmp_path / "pool", FILES | {"lane/shuffled_test.go": test})
    repo.append("lane/lane.go", "\n// Laps are whole.\n").commit()

    found = provediff.verify(repo.path, probes=0).findings

    assert [(each.id, each.severity) for each in found] == [("provediff/already-failing", "info")]


def test_the_canary_survives_tests_that_reset_the_flags_and_the_environment(repo):
    body = 'func TestReset(*testing.T) {\n\tflag.CommandLine = flag.NewFlagSet("", 0)\n\tos.Clearenv()\n}\n'
    repo.write({"lane/a_test.go": f'package lane\n\nimport (\n\t"flag"\n\t"os"\n\t"testing"\n)\n\n{body}'})
    (repo.path / "gala/gala_test.go").write_text(FILES["gala/gala_test.go"] + body.replace("Reset", "Gala"))
    repo.edit("gala/gala_test.go", '"fmt"', '"flag"\n\t"fmt"\n\t"os"\n\t"testing"')
    receipt = verify(repo)

    assert (receipt.findings, receipt.not_checked) == ((), ())


def test_a_test_behind_a_build_constraint_is_skipped_with_that_reason(repo):
    test = 'package {}\n\nimport "testing"\n\nfunc Test{}(t *testing.T) {{}}\n'.format
    repo.edit("lane/lane.go", "metres / 50", "(metres + 49) / 50")
    repo.write(
        {
            "lane/deep_test.go": "//go:build integration\n\n" + test("lane", "Deep"),
            "lane/shallow_test.go": "//go:build !integration\n\n" + test("lane", "Shallow"),
            "meet/meet_plan9_test.go": test("meet", "Meet"),
        }
    )
    receipt = verify(repo)

    assert {p.name: p.after for p in receipt.proofs} == {
        "TestDeep": "skip",
        "TestShallow": "pass",
        "TestMeet": "skip",
    }
    [finding] = receipt.findings
    assert "its file is built only with `//go:build integration`" in finding.detail


def test_a_test_that_expects_any_panic_proves_a_new_one(repo):
    guard = 'if metres < 0 {\n\t\tpanic("backwards")\n\t}\n\treturn'
    expecting = """
func TestBackwards(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it did not panic")
		}
	}()
	Laps(-1)
}
"""
    repo.write(
        {
            "lane/lane.go": FILES["lane/lane.go"].replace("return", guard),
            "lane/lane_test.go": FILES["lane/lane_test.go"] + expecting,
        }
    )
    receipt = provediff.verify(repo.path, working=True, probes=2)
    assert (receipt.verdict, [(each.name, each.hollow) for each in receipt.proofs]) == (
        "pass",
        [("TestBackwards", None)],
    )


@pytest.mark.parametrize(
    "body",
    [
        't.Fatal("no clock")',
        't.Run(fmt.Sprint(time.Now().UnixNano()), func(*testing.T) { panic("no clock") })',
    ],
)
def test_a_test_that_was_already_failing_leaves_the_coverage_of_the_others_whole(tmp_path, body):
    need("go")
    imports = '"testing"; "fmt"; "time"' if "fmt" in body else '"testing"'
    red = f"package lane\n\nimport ({imports})\n\nfunc TestRed(t *testing.T) {{ {body} }}\n"
    repo = Repo(tmp_path / "pool", FILES | {"lane/red_test.go": red})
    repo.append("lane/lane.go", "\nfunc Half(metres int) int {\n\treturn metres / 2\n}\n")
    repo.append("lane/lane.go", "\nfunc Rest(metres int) int {\n\tmetres %= 50\n\treturn metres\n}\n")
    repo.append(
        "lane/lane_test.go", "\nfunc TestHalf(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Fail()\n\t}\n}\n"
    )

    receipt = provediff.verify(repo.commit().path, probes=2)

    warnings = [each.title for each in receipt.findings if each.severity != "info"]
    assert warnings == ["No test runs the new function Rest"]
