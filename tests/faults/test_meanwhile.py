"""What else goes on in the repository during a run."""

from tests.faults.scene import FIXED, Ending, wait_until
from tests.library import SOURCE


def test_four_runs_at_once_each_get_their_own_receipt(scene):
    library = scene.make("if stage == 'suite': gate(f'together-{os.getpid()}'); gate('all')").library
    library.commit().git("branch", "proven")
    library.break_loans().commit().git("branch", "broken")
    library.git("checkout", "-q", "-b", "unproven", "main")
    library.write({SOURCE: FIXED}).commit().prove()
    scene.accept_files().hold("all")
    runs = [scene.start(*flags) for flags in (["--head", "proven"], ["--head", "unproven"], [])]
    wait_until(lambda: len(list(scene.gates.glob("together-*"))) >= 3)
    broken = Ending(scene.start("--head", "broken"))
    (scene.gates / "all.held").unlink()
    proven, unproven, working = map(Ending, runs)

    proven.assert_proven()
    working.assert_proven()
    assert [each["id"] for each in unproven.findings] == ["change-not-proven"]
    assert (broken.code, broken.findings[0]["id"]) == (1, "test-regressed")


def test_the_receipt_names_the_files_as_they_were_when_the_run_began(scene):
    scene.make().hold("suite")
    scene.reach("suite", run := scene.start())
    scene.library.break_loans()
    scene.open_gates()
    (during := Ending(run)).assert_proven()

    after = scene.verify()
    assert after.code == 1
    assert after.receipt["subject"]["head"] != during.receipt["subject"]["head"]

    scene.library.edit(SOURCE, "15 +", "14 +")
    assert scene.accept_files().verify().receipt["subject"] == during.receipt["subject"]
