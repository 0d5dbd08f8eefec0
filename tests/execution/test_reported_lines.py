"""Statements that report themselves, and how their log becomes coverage."""

import pytest

from provediff.execution.reported_lines import ReportedLines
from provediff.model.edits import Patch, Statement
from provediff.model.run import ANY_TEST, Place, TestId, TestResult
from provediff.model.tree import MemoryTree
from provediff.toolchains import language_of

FILE, SOURCE = "Bed.java", "class Bed {\n  int rows = 2;\n  void dig() {\n    go();\n    stop();\n  }\n}\n"
ROWS = [TestId("BedTest.java", f"BedTest#digs[{row}]") for row in (1, 2)]


def statement(line, text=""):
    at, trap = SOURCE.index(text), language_of(FILE).mutations.trap.encode()
    return Statement(FILE, line, line, text, trap=(Patch(at, at, trap),) if text else ())


def lines_in(folder):
    statements = [statement(2), statement(4, "go()"), statement(5, "stop()")]
    return ReportedLines(statements, MemoryTree({FILE: SOURCE}), folder / "log")


def test_the_reporting_source_keeps_its_line_numbers(tmp_path):
    lines = lines_in(tmp_path).overlay.written[FILE].decode().splitlines()

    assert [each.rpartition(".")[2] for each in lines[3:5]] == ["report(1); go();", "report(2); stop();"]


@pytest.mark.parametrize(
    ("log", "tests"),
    [
        ("1\tBed#dig\tBedTest#digs\n", set(ROWS)),
        ("1\tBedTest#setUp\n", {ANY_TEST}),
        ("1\nnoise\n", {ANY_TEST}),
    ],
)
def test_a_report_counts_for_the_tests_that_it_names_or_else_for_any(tmp_path, log, tests):
    (tmp_path / "log").write_text(log)

    coverage = lines_in(tmp_path).coverage(TestResult(test, "pass") for test in ROWS)

    assert coverage.hits == {Place(FILE, 2): {ANY_TEST}, Place(FILE, 4): tests}


def test_a_log_whose_path_would_need_quoting_gives_no_reporting_source(tmp_path):
    assert lines_in(tmp_path / 'a"$b').overlay.written == {}
