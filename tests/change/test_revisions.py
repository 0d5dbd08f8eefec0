import pytest

from provediff.change import find_repository
from tests.change.views import change_of, changed, refusal

FIX = ["src/a.py", "tests/unit/t.py"]


def test_base_is_the_merge_base_with_origins_default_branch(fixed):
    fork = fixed.git("rev-parse", "main")
    fixed.git("checkout", "-q", "main")
    fixed.write({"later": "x"}).commit()
    fixed.git("checkout", "-q", "change")
    fixed.git("update-ref", "refs/remotes/origin/trunk", "main")
    fixed.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    fixed.git("branch", "-f", "main", "change")
    change = change_of(fixed)
    assert (change.base, change.head, change.head_ref) == (fork, fixed.git("rev-parse", "HEAD"), "change")
    assert find_repository(fixed.path / "src") == fixed.path


def test_edits_on_disk_are_named_only_when_head_is_what_is_checked_out(fixed):
    fixed.write({"same.txt": "edited", "new": "x", "a.log": "x", "src/a.py": "new\n"})
    assert change_of(fixed).uncommitted == ("new", "same.txt")
    fixed.commit()
    fixed.write({"same.txt": "again"})
    assert change_of(fixed, head="HEAD~1").uncommitted == ()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "--base"),
        ({"base": "no such"}, "no such"),
        ({"head": "nope"}, "nope"),
        ({"base": "@{upstream}"}, "names no commit"),
        ({"base": "--output=x"}, "dash"),
        ({"head": "HEAD", "working": True}, "--working"),
    ],
)
def test_a_bad_range_is_refused_with_its_cause(repo, options, words):
    assert words in refusal(repo, **options)


def test_missing_history_is_refused_with_its_cause(fixed, tmp_path):
    fixed.git("clone", "-q", "--depth=1", "--no-single-branch", fixed.path.as_uri(), str(tmp_path / "cut"))
    assert "shallow" in refusal(tmp_path / "cut", base="origin/main")
    fixed.git("checkout", "-q", "--orphan", "alone")
    assert "no common ancestor" in refusal(fixed.commit())
    fixed.git("branch", "-m", "main", "other")
    assert "no default branch" in refusal(fixed)


def test_no_repository_and_no_git_are_refused(tmp_path, monkeypatch):
    assert "git repository" in refusal(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install git" in refusal(tmp_path)


def test_a_merge_under_way_is_refused_until_resolved_and_leaves_out_what_main_brought(fixed):
    fixed.git("checkout", "-q", "main")
    fixed.write({"src/a.py": "theirs\n", "theirs": "x"}).commit()
    fixed.git("checkout", "-q", "change")
    with pytest.raises(AssertionError):
        fixed.git("merge", "main")
    assert "unmerged" in refusal(fixed, working=True)
    assert "src/a.py" in change_of(fixed).uncommitted
    fixed.write({"src/a.py": "both\n"}).git("add", "src")
    assert changed(fixed, working=True) == FIX


def test_a_hooks_variables_work_in_a_linked_worktree(fixed, monkeypatch):
    fixed.git("checkout", "-q", "main")
    fixed.git("worktree", "add", "-q", "linked", "change")
    monkeypatch.setenv("GIT_DIR", str(fixed.path / ".git/worktrees/linked"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(fixed.path / ".git/worktrees/linked/index"))
    assert changed(fixed.path / "linked/src", working=True) == FIX
    assert "nothing to verify" in refusal(fixed)
