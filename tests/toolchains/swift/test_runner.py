"""The swift runner on written-out output, which needs no toolchain."""

import re

import pytest
from msgspec.structs import replace

from provediff.model.run import Output, Place, Selection, TestId
from tests.toolchains.prepared import errors, outcomes, prepare
from tests.toolchains.swift.samples import SAMPLE as SWIFT

XCTEST = """\
Test Suite 'All tests' started at 2026-01-01 10:00:00.000
Test Case '-[KitchenTests.BoilingTests testWhistles]' started.
/co/Tests/KitchenTests/BoilingTests.swift:7: -[KitchenTests.BoilingTests testWhistles] : skipped
Test Case '-[KitchenTests.BoilingTests testWhistles]' skipped (0.001 seconds).
Test Case 'AltitudeTests.testBoils' started at 2026-01-01 10:00:00.001
/co/Tests/KitchenTests/AltitudeTests.swift:6: error: AltitudeTests.testBoils : XCTAssertTrue failed - thin air
Test Case 'AltitudeTests.testBoils' failed (0.5 seconds)
Test Suite 'All tests' failed at 2026-01-01 10:00:01.000
"""


def test_xctest_console_output_outranks_its_xml():
    runner, request = prepare(SWIFT)
    xml = b'<testsuites><testcase classname="KitchenTests.BoilingTests" name="testWhistles"/></testsuites>'
    report = runner.read(request, [Output(1, XCTEST.encode(), reports={"/scratch/results.xml": xml})])
    assert outcomes(report) == {"BoilingTests.testWhistles": "skip", "AltitudeTests.testBoils": "fail"}
    assert (report.finished, report.results[1].frames) == (True, (Place(SWIFT.failing.file, 6),))


def test_a_swift_test_that_ends_the_process_is_named():
    runner, request = prepare(SWIFT)
    report = runner.read(request, [Output(0, "\n".join(XCTEST.split("\n")[:5]).encode())])
    assert (report.finished, report.interrupted) == (False, (SWIFT.failing,))


def test_a_swift_testing_failure_has_its_line():
    file = "Tests/KitchenTests/Lids.swift"
    runner, request = prepare(SWIFT, {file: "@Test\nfunc fits() {\n  #expect(false)\n}\n"})
    xml = b'<testsuite><testcase classname="KitchenTests" name="fits()">'
    xml += b'<failure message="no"/></testcase></testsuite>'
    printed = b"Test fits() recorded an issue at Lids.swift:3:3: no"
    (result,) = runner.read(request, [Output(1, printed, reports={"/scratch/a.xml": xml})]).results
    assert (result.id, result.frames) == (TestId(file, "fits"), (Place(file, 3),))


def test_every_swift_compile_error_has_its_line_even_inside_a_macro():
    runner, request = prepare(SWIFT)
    printed = (
        f"/co/{SWIFT.passing.file}:5:9: error: cannot find 'simmers' in scope\n"
        "macro expansion #expect:1:40: error: value of type 'Kettle' has no member 'lid'\n"
        f"`- /co/{SWIFT.failing.file}:6:9: note: expanded code originates here\n"
    )
    report = runner.read(request, [Output(1, printed.encode())])
    assert (errors(report), report.built) == (
        [Place(SWIFT.passing.file, 5), Place(SWIFT.failing.file, 6)],
        False,
    )


@pytest.mark.parametrize("tests", [(), (SWIFT.passing,)])
def test_a_selection_leaves_out_a_namesake_in_another_type(tests):
    runner, request = prepare(SWIFT)
    (command,) = runner.commands(replace(request, selection=Selection((SWIFT.passing.file,), tests)))
    names = ["KitchenTests.BoilingTests/testBoils", "KitchenTests.AltitudeTests/testBoils"]
    assert [name for name in names if re.search(command.argv[-1], name)] == names[:1]
