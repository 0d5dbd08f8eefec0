"""The whole search, on real Go modules."""

import pytest

import provediff
from provediff.host.confinement import why_unconfined
from tests.needs import need
from tests.repos import Repo
from tests.toolchains.go.witnesses.sites import formatted, go

SOURCE = """\
package pool

import (
	"errors"
	"time"
)

type Lane struct {
	metres int
	booked map[string]bool
}

func NewLane(metres int) (*Lane, error) {
	if metres <= 0 {
		return nil, errors.New("no water")
	}
	return &Lane{metres, map[string]bool{}}, nil
}

func (l *Lane) Book(name string) { l.booked[name] = true }

func (l *Lane) Laps(metres int) int {
	if metres > 1500 {
		return 0
	}
	return metres / l.metres
}

func (l *Lane) Swimmers() ([]string, int64) {
	var names []string
	for name := range l.booked {
		names = append(names, name)
	}
	return names, time.Now().Unix()
}
"""
TEST = """\
package pool

import "testing"

func TestLane(t *testing.T) {
	lane, _ := NewLane(50)
	lane.Book("a")
	lane.Book("b")
	if names, _ := lane.Swimmers(); len(names) != 2 || lane.Laps(100) != 2 {
		t.Fail()
	}
}
"""


@pytest.fixture
def repo(tmp_path):
    need("go", "gofmt")
    if reason := why_unconfined():
        pytest.skip(reason)
    files = {"go.mod": "module example.com/pool\n\ngo 1.20\n", "pool.go": SOURCE, "pool_test.go": TEST}
    return Repo(tmp_path / "pool", files)


def test_a_moved_boundary_gets_a_witness_whose_test_passes(repo):
    repo.edit("pool.go", "metres > 1500", "metres >= 1500").commit()

    witness = provediff.verify(repo.path, probes=1).witnesses[0]

    assert witness.call == "lane, _ := NewLane(50); lane.Laps(1500)"
    assert (witness.old, witness.new, witness.file) == ("30", "0", "pool.go")
    assert formatted(witness.pins_new) == witness.pins_new
    assert "--- PASS: TestLaps_" in go(repo.path, {witness.test_file: witness.pins_new}, "test", "-v")


def test_the_time_of_a_file_is_no_difference(tmp_path):
    source = """\
package age

import "os"

func Written(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
"""
    tests = """\
package age

import "testing"

func TestWritten(t *testing.T) {
	if Written("age.go") == 0 || Written("absent") != 0 {
		t.Fail()
	}
}
"""
    files = {"go.mod": "module example.com/age\n\ngo 1.20\n", "age.go": source, "age_test.go": tests}
    repo = Repo(tmp_path / "age", files).edit("age.go", "err != nil", "nil != err")

    receipt = provediff.verify(repo.commit("refactor: turn a condition round").path, probes=1)

    assert [finding.id for finding in receipt.findings] == ["provediff/refactor-checked"]


def test_the_order_of_a_map_and_the_time_are_no_difference(repo):
    repo.edit("pool.go", "var names []string", "names := make([]string, 0, len(l.booked))")

    receipt = provediff.verify(repo.commit("refactor: make room at once").path, probes=1)

    assert [finding.id for finding in receipt.findings] == ["provediff/refactor-checked"]
