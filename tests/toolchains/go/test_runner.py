from provediff.model.run import Selection, TestId
from tests.toolchains.go.samples import FILES, GREEN, environment
from tests.toolchains.harness import run_project


def test_a_kept_test_program_follows_the_source(tmp_path):
    boils = TestId(GREEN, "TestBoils")
    broken = FILES | {"kettle.go": FILES["kettle.go"].replace(">= 100", ">= 101")}
    outcomes, links = [], []
    for files in (FILES, FILES, broken):
        ran = run_project("go", tmp_path, files, environment, selection=Selection((GREEN,), (boils,)))
        outcomes.append(ran.outcomes[boils])
        links.append(next((tmp_path / "cache/go-tests").glob("kettle.test*")).read_bytes())

    assert outcomes == ["pass", "pass", "fail"]
    assert links[0] == links[1] != links[2]
