"""Whole verifications with the real Swift toolchain, where there is one."""

import pytest

from tests.repos import Repo
from tests.toolchains.swift.samples import FILES, GREEN, RED, environment
from tests.toolchains.verifying import verify

KETTLE, NEWER = "Sources/Kitchen/Kettle.swift", "Tests/KitchenTests/Steam.swift"
SWIFT_TESTING = """\
import Kitchen
import Testing

@Test func steamIsNotBoiling() { #expect(!boils(151)) }

struct Steam {
    @Test(arguments: [160, 200]) func isPastBoiling(degrees: Int) { #expect(!boils(degrees)) }

    @Test func simmersFirst() { #expect(simmers(90)) }

    @Test func isHot() { #expect(boils(100)) }
}
"""


@pytest.fixture
def package(tmp_path):
    environment(tmp_path)
    files = {path: text for path, text in FILES.items() if path != RED}
    return Repo(tmp_path / "kitchen", files | {".gitignore": ".build\n"})


def test_both_frameworks_prove_a_fix_though_one_test_does_not_compile_on_base(package):
    package.edit(KETTLE, "degrees >= 100", "degrees >= 100 && degrees <= 150")
    package.append(KETTLE, "public func simmers(_ degrees: Int) -> Bool { degrees >= 85 }\n")
    package.edit(
        GREEN, "    func testW", "    func testDry() { XCTAssertFalse(boils(300)) }\n\n    func testW"
    )
    receipt, _, proofs = verify(package.write({NEWER: SWIFT_TESTING}))
    assert proofs == {
        "BoilingTests.testDry": ("proves-change", "behaviour"),
        "steamIsNotBoiling": ("proves-change", "behaviour"),
        "Steam.isPastBoiling(degrees:)": ("proves-change", "behaviour"),
        "Steam.simmersFirst": ("proves-change", "existence"),
        "Steam.isHot": ("does-not-constrain", None),
    }, receipt
    assert receipt["verdict"] == "pass"


def test_a_regression_fails_although_its_test_now_skips_itself(package):
    package.edit(KETTLE, ">= 100", "> 100")
    package.edit(GREEN, "testBoils() {", "testBoils() throws { try XCTSkipIf(true);")
    receipt, findings, _ = verify(package)
    assert receipt["verdict"] == "fail" and "provediff/hides-failure" in findings, receipt
