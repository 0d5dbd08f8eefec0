import pytest
from msgspec.structs import replace

import provediff
from provediff.cli.app import run
from provediff.pipeline import stages
from tests.library import SOURCE, Library
from tests.render.receipts import receipt, resting_on, witness

FIRST, SECOND, THIRD = witness("ab1", new="'é'"), witness("ab2", "fine(4)"), witness("cd3", "fine(5)")


class Project(Library):
    """A repository whose verifications find the witnesses that a test gives."""

    def __init__(self, path, monkeypatch, capsys):
        super().__init__(path)
        self.fix().commit()
        self._monkeypatch, self._capsys = monkeypatch, capsys
        monkeypatch.chdir(self.path)

    def finds(self, *witnesses, named=(), **options):
        found = receipt(*([resting_on(*named)] if named else []), witnesses=witnesses)
        outcome = stages.Verification(found, None, True, frozenset())
        self._monkeypatch.setattr(stages, "run_stages", lambda *_: outcome)
        return provediff.verify(self.path, **options)

    def pin(self, *arguments):
        return run(["pin", *arguments]), *self._capsys.readouterr()

    def pinned(self):
        files = self.path.glob("tests/test_???.py")
        return {file.stem.removeprefix("test_"): file.read_text("utf-8") for file in files}


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    return Project(tmp_path, monkeypatch, capsys)


@pytest.mark.parametrize(
    ("named", "arguments", "written"),
    [
        ((SECOND, THIRD), [], {"ab2": "# 60\n", "cd3": "# 60\n"}),
        ((), [], {"ab1": "# 'é'\n"}),
        ((FIRST,), ["c", "cd3", "--old"], {"cd3": "# 0\n"}),
        ((FIRST,), ["--all", "--old"], dict.fromkeys(("ab1", "ab2", "cd3"), "# 0\n")),
    ],
)
def test_it_writes_the_chosen_tests_and_lists_the_others(project, named, arguments, written):
    project.finds(FIRST, SECOND, THIRD, named=named)
    code, out, err = project.pin(*arguments)

    assert (code, err, project.pinned()) == (0, "", written)
    for key in ("ab1", "ab2", "cd3"):
        assert (f"Wrote tests/test_{key}.py" if key in written else f"  {key}   fine(") in out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["ab"], "Several keys"), (["c", "zz"], "no key 'zz'"), ([""], "no key"), (["c", "--all"], "only one")],
)
def test_bad_usage_writes_nothing(project, arguments, said):
    project.finds(FIRST, SECOND, THIRD)
    code, _, err = project.pin(*arguments)

    assert (code, project.pinned()) == (2, {})
    assert said in err


def test_only_the_latest_receipt_counts_even_if_it_was_reused(project):
    assert "no receipt" in project.pin()[2]
    project.finds(FIRST)
    project.finds(probes=0)
    assert project.pin()[0] == 2
    assert "has no witness" in project.pin()[2]
    assert project.git("status", "--porcelain", "--ignored").strip() == ""

    assert project.finds(SECOND).reused
    assert (project.pin()[0], [*project.pinned()]) == (0, ["ab1"])


def test_it_never_overwrites_and_the_same_test_twice_is_no_error(project):
    project.finds(FIRST, SECOND)
    project.pin()
    assert project.pin()[0] == 0
    code, _, err = project.pin("--all", "--old")

    assert (code, project.pinned()) == (2, {"ab1": "# 'é'\n", "ab2": "# 0\n"})
    assert "tests/test_ab1.py exists already" in err


@pytest.mark.parametrize(
    "name",
    ["../out/t.py", "{out}/t.py", "linked/t.py", "dangling.py", ".git/t.py", f"{SOURCE}/t.py", "tests"],
)
def test_it_writes_nowhere_but_to_a_new_file_of_the_repository(project, tmp_path, name):
    (out := tmp_path / "out").mkdir()
    (project.path / "linked").symlink_to(out)
    (project.path / "dangling.py").symlink_to(out / "t.py")
    project.finds(replace(FIRST, test_file=name.format(out=out)))
    code, _, err = project.pin()

    assert (code, [*tmp_path.rglob("t.py")]) == (2, [])
    assert "Stopped by" not in err


def test_from_a_subfolder_it_makes_folders_and_says_that_the_source_has_changed(project, monkeypatch):
    project.finds(replace(FIRST, test_file="spec/new/test_a.py"))
    project.break_loans()
    monkeypatch.chdir("lending")
    code, out, err = project.pin()

    assert (code, (project.path / "spec/new/test_a.py").read_bytes()) == (0, "# 'é'\n".encode())
    assert out.startswith("Wrote ../spec/new/test_a.py\n")
    assert f"{SOURCE} has changed since the receipt" in err


@pytest.mark.parametrize("damage", [lambda text: text[:40], lambda text: text.replace(": 2,", ": 99,", 1)])
def test_a_damaged_or_later_record_counts_as_none(project, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("PROVEDIFF_CACHE_DIR", str(tmp_path / "cache"))
    project.finds(FIRST)
    [file] = tmp_path.glob("cache/witnesses/*")
    file.write_text(damage(file.read_text()))

    assert "no receipt" in project.pin()[2]
