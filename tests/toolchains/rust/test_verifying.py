import pytest

import provediff
from tests.needs import need
from tests.repos import Repo

LANE = "lane/src/lib.rs"
FILES = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["lane"]\nresolver = "2"\n',
    "lane/Cargo.toml": '[package]\nname = "lane"\nversion = "0.1.0"\nedition = "2021"\n',
    LANE: """\
pub fn laps(metres: u32) -> u32 {
    metres / 50
}

#[cfg(test)]
mod tests {
    use super::laps;

    #[test]
    fn no_distance() {
        assert_eq!(laps(0), 0);
    }

    #[test]
    fn sprint() {
        assert_eq!(laps(50), 1);
    }
}
""",
}


@pytest.fixture
def repo(tmp_path):
    need("cargo")
    return Repo(tmp_path / "pool", FILES)


def verify(repo):
    return provediff.verify(repo.commit().path, probes=0)


def test_a_doc_test_and_the_tests_of_a_new_module_can_prove_a_change(repo):
    example = "/// ```\n/// assert_eq!(lane::laps(1), 1);\n/// ```\n"
    repo.edit(LANE, "pub fn laps", f"pub mod depth;\n\n{example}pub fn laps")
    repo.edit(LANE, "metres / 50", "metres.div_ceil(50)")
    deep = "pub fn deep() -> u32 {\n    2\n}\n\n#[test]\nfn is_two() {\n    assert_eq!(deep(), 2);\n}\n"
    repo.write({"lane/src/depth.rs": deep})
    receipt = verify(repo)
    assert {proof.name: proof.strength for proof in receipt.proofs} == {
        "laps (doc test)": "behaviour",
        "depth::is_two": "existence",
    }
    assert (receipt.verdict, receipt.tests.passed) == ("pass", 4)


def test_a_test_of_a_new_module_is_not_given_the_error_of_another(repo):
    repo.edit(LANE, "pub fn laps", "pub mod depth;\n\npub fn lanes() -> u32 {\n    8\n}\n\npub fn laps")
    repo.edit(LANE, "assert_eq!(laps(50), 1);", "assert_eq!(super::lanes(), 8);")
    repo.write({"lane/src/depth.rs": "#[test]\nfn is_two() {\n    assert_eq!(crate::laps(100), 2);\n}\n"})

    said = {proof.name: proof.failure.message for proof in verify(repo).proofs}

    assert said["depth::is_two"] == "lane/src/depth.rs does not exist on this side."
    assert "cannot find function `lanes`" in said["tests::sprint"]


@pytest.mark.parametrize(
    ("default", "verdicts"), [('"deep"', ("pass", "proves-change")), ("", ("warn", "skipped"))]
)
def test_a_test_behind_a_new_feature_can_prove_it(repo, default, verdicts):
    gate = '#[cfg(feature = "deep")]\n'
    repo.append("lane/Cargo.toml", f"\n[features]\ndefault = [{default}]\ndeep = []\n")
    repo.edit(LANE, "pub fn laps", f"{gate}pub fn depth() -> u32 {{\n    2\n}}\n\npub fn laps")
    test = f"    {gate}    #[test]\n    fn deep() {{\n        assert_eq!(super::depth(), 2);\n    }}\n\n"
    repo.edit(LANE, "    #[test]\n    fn sprint", f"{test}    #[test]\n    fn sprint")

    receipt = verify(repo)

    assert (receipt.verdict, *(proof.verdict for proof in receipt.proofs)) == verdicts


@pytest.mark.parametrize("flags", ["", "--lib --tests"])
def test_an_abort_hides_no_later_test(tmp_path, flags):
    need("cargo")
    repo = Repo(tmp_path / "pool", FILES | {"lane/Makefile": f"test:\n\tcargo test {flags}\n"})
    repo.edit(
        LANE,
        "    metres / 50",
        "    if metres == 0 {\n        std::process::abort();\n    }\n    metres / 50",
    )
    receipt = verify(repo)
    [finding] = [finding for finding in receipt.findings if finding.severity == "fail"]
    assert (finding.id, finding.detail.partition(": ")[0]) == ("test-regressed", "tests::no_distance")
    assert (receipt.tests.passed, receipt.tests.failed) == (1, 1)


def test_code_that_does_not_compile_is_one_failure(repo):
    repo.edit(LANE, "/ 50", "/ LENGTH")
    [finding] = verify(repo).findings
    assert (finding.id, finding.severity) == ("suite-failing", "fail")
    assert f"{LANE}:2: does not compile: cannot find value `LENGTH`" in finding.detail


def test_coverage_tells_the_lines_that_ran_without_any_probe(repo):
    early = "    if metres > 9000 {\n        return 180;\n    }\n    metres / width()\n}\n\n"
    repo.edit(LANE, "    metres / 50\n}\n", early + "const fn width() -> u32 {\n    50\n}\n")

    receipt = provediff.verify(repo.commit().path, probes=1)

    unexecuted = [(each.start, each.end) for each in receipt.regions if each.status == "unexecuted"]
    assert (unexecuted, receipt.tests.passed) == ([(3, 3)], 2)


def test_a_crate_that_forbids_the_reporting_code_is_tested_without_coverage(repo):
    repo.edit(LANE, "pub fn laps", "#![forbid(unused_extern_crates)]\npub fn laps").commit()

    receipt = provediff.verify(repo.edit(LANE, "/ 50", "/ 25 / 2").commit().path, base="HEAD~1", probes=1)

    assert (receipt.verdict, receipt.tests.passed) == ("warn", 2)
